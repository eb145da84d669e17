"""Who is calling, and which client's memory a request may reach."""

import base64
import hashlib
import re
import secrets
from dataclasses import dataclass, replace
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address

from aiohttp import web

from ..shared.visitors import TOKEN, TOKEN_RULE, client_of
from .responses import Refusal, bad_request
from .settings import HttpSettings

NAME_LENGTH = 256


@dataclass(frozen=True, slots=True)
class Caller:
    ip: str
    loopback: bool
    # The name of the API key that the request carried.
    key: str = ""
    # A trusted proxy did not say who the visitor is, so `ip` is the proxy's own.
    hidden: bool = False

    @property
    def scope(self) -> str:
        """Among whose clients a name is looked up."""
        if self.key:
            return f"key:{self.key}"
        return "unknown" if self.hidden else self.ip

    def client(self, name: str = "", token: str = "") -> str:
        """The client key. Its forms cannot be mistaken for one another."""
        if token:
            if not TOKEN.fullmatch(token):
                raise bad_request(TOKEN_RULE)
            return client_of(token)
        if not name:
            return f"unknown:{secrets.token_hex(16)}" if self.hidden else self.ip
        if len(name) > NAME_LENGTH:
            raise bad_request(f"a client's name is at most {NAME_LENGTH} characters")
        return f"{name}@{self.scope}"

    def sees_rules(self, settings: HttpSettings) -> bool:
        if settings.show_rules == "loopback":
            return self.loopback or bool(self.key)
        return settings.show_rules == "everyone"


@lru_cache(maxsize=4096)
def caller_at(address: str) -> Caller:
    parsed = _parse_address(address)
    return Caller(str(parsed), parsed.is_loopback)


def locate(request: web.BaseRequest, peer: Caller, settings: HttpSettings) -> Caller:
    """The caller behind `peer`, if that is a trusted proxy, and otherwise the peer itself."""
    headers = request.headers
    if not ("X-Forwarded-For" in headers or "Forwarded" in headers or "X-Real-IP" in headers):
        return peer
    # Each proxy appends the peer that it saw. Hops left of an untrusted one may be forged.
    hops = ",".join(headers.getall(settings.proxy_header, ())).split(",")
    caller = peer
    while hops and _is_trusted(caller.ip, settings):
        visitor = _read_hop(hops.pop(), settings.proxy_header)
        if visitor is None:
            return Caller(caller.ip, loopback=False, hidden=True)
        caller = visitor
    # A hop that is left over was forwarded by someone whom we do not trust.
    return replace(caller, loopback=False) if hops else caller


def _is_trusted(ip: str, settings: HttpSettings) -> bool:
    return any(_parse_address(ip) in network for network in settings.trusted_proxies)


def _read_hop(hop: str, header: str) -> Caller | None:
    try:
        caller = caller_at(_hop_address(hop, header))
    except ValueError:
        return None
    return None if _parse_address(caller.ip).is_unspecified else caller


def _hop_address(hop: str, header: str) -> str:
    if header == "Forwarded":
        found = re.search(r'(?i)(?:^|;)\s*for="?([^";]*)', hop)
        hop = found[1] if found else ""
    hop = hop.strip()
    if hop.startswith("["):
        return hop[1:].partition("]")[0]
    return hop.partition(":")[0] if hop.count(":") == 1 else hop


@lru_cache(maxsize=4096)
def _parse_address(text: str) -> IPv4Address | IPv6Address:
    address = ip_address(text.partition("%")[0])
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def presented_secret(request: web.BaseRequest) -> str:
    """A secret sent as X-API-Key, as a bearer token, or as a browser's password."""
    if secret := request.headers.get("X-API-Key"):
        return secret
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return credentials.strip()
    try:
        user, _, password = base64.b64decode(credentials).decode().partition(":")
    except ValueError:
        return credentials
    return password or user


def digest(secret: str) -> bytes:
    """Secrets are compared by digest, so that timing tells nothing about them."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def unauthorized(message: str) -> Refusal:
    return Refusal(401, "unauthorized", message, {"WWW-Authenticate": 'Bearer realm="Dinah"'})


class Keys:
    def __init__(self, settings: HttpSettings) -> None:
        self._names = {digest(secret): name for secret, name in settings.api_keys.items()}
        self._required = not settings.allow_anonymous

    def name_of(self, secret: str) -> str | None:
        return self._names.get(digest(secret))

    def admit(self, request: web.BaseRequest, caller: Caller, *offers: str) -> Caller:
        """The caller with its key. `offers` are fields of the request that might hold one."""
        if not self._names:
            return caller
        secret = presented_secret(request)
        for each in [secret] if secret else offers:
            if name := self.name_of(each):
                return Caller(caller.ip, caller.loopback, name, caller.hidden)
        if secret:
            raise unauthorized("the API key is not valid")
        if self._required:
            raise unauthorized("an API key is needed; send it as Authorization: Bearer KEY")
        return caller
