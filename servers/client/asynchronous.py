"""The async client: it spreads clients over the nodes and fails over between them."""

import asyncio
import secrets
import ssl
from collections.abc import Awaitable, Mapping, Sequence
from hashlib import blake2b
from typing import Any, Self

import msgspec

from ...interpreter.predicates import Value
from ...knowledge.errors import DinahError
from ..shared.messages import RETRYABLE, Answer, BotInfo, Failure, Request
from .node import Node, Terms

DEFAULT_ADDRESS = "127.0.0.1:1978"
# If a node with a request pending is silent for this long, the next node is tried.
FAILOVER_SECONDS = 5.0


class AitpError(DinahError):
    """A server refused a request, or could not be reached."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.code = failure.code
        self.retryable = failure.code in RETRYABLE
        self.retry_after = failure.retry_after


class AsyncClient:
    """Talks to one AITP server, or to several that share a store.

    It connects when first used and again after a failure. Any number of tasks may use it at once.
    """

    def __init__(
        self,
        address: str | Sequence[str] = DEFAULT_ADDRESS,
        *,
        token: str | None = None,
        tls: ssl.SSLContext | None = None,
        timeout: float = 30.0,
    ) -> None:
        addresses = [address] if isinstance(address, str) else list(dict.fromkeys(address))
        if not addresses:
            raise DinahError("no AITP address was given")
        if token and not token.isprintable():
            raise DinahError("an AITP token must be one line of printable text")
        if not timeout > 0:
            raise DinahError("the timeout must be above zero")
        patience = min(timeout, FAILOVER_SECONDS) if len(addresses) > 1 else timeout
        self._nodes = [Node(each, Terms(token, tls, timeout, patience)) for each in addresses]

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        for node in self._nodes:
            node.close()
        # A transport closes its socket on the next round of the loop.
        await asyncio.sleep(0)

    async def ask(
        self,
        text: str | None = None,
        *,
        client: str = "",
        ip: str = "",
        bot: str = "",
        trace: bool = False,
        request: str = "",
        event: str | None = None,
        predicates: Mapping[str, Value] | None = None,
        read: Sequence[str] | None = None,
    ) -> Answer:
        """Take one turn, on a text or an event. With neither, only set and read predicates.

        Repeating a `request` id gives the first reply and changes nothing.
        """
        frame = Request(text=text, client=client, ip=ip, bot=bot, trace=trace, request=request)
        frame.event = event
        frame.predicates = None if predicates is None else dict(predicates)
        frame.read = None if read is None else list(read)
        return await self._checked(frame)

    async def ping(self) -> bool:
        """Whether a turn could be answered now."""
        return (await self.exchange(Request(op="ping"))).result is True

    async def bots(self) -> list[BotInfo]:
        """The server's bots, the default one first."""
        return msgspec.convert((await self._checked(Request(op="bots"))).result, list[BotInfo])

    async def call(self, op: str, **fields: Any) -> Any:
        """The result of any operation of the protocol."""
        return (await self._checked(Request(op=op, **fields))).result

    async def _checked(self, request: Request) -> Answer:
        try:
            answer = await self.exchange(request)
        except UnicodeEncodeError:
            raise AitpError(Failure("bad_request", "the text is not valid Unicode")) from None
        if answer.error:
            raise AitpError(answer.error)
        return answer

    def exchange(self, request: Request) -> Awaitable[Answer]:
        """The answer to a frame, with any error in it instead of raised."""
        if len(self._nodes) == 1:
            return self._nodes[0].send(request)
        return self._fail_over(request)

    async def _fail_over(self, request: Request) -> Answer:
        if not request.op and not request.request:
            # A node may apply the turn and die before it answers. The next finds this id.
            request.request = secrets.token_urlsafe(12)
        for node in self._preferred_nodes(request.client):
            answer = await node.send(request)
            if not answer.error or answer.error.code not in _WORTH_ANOTHER_NODE:
                break
        return answer

    def _preferred_nodes(self, client: str) -> list[Node]:
        """Rendezvous hashing: all fronts agree, and losing a node moves only its own clients."""
        for node in self._nodes:
            if not node.healthy:
                node.probe()
        return sorted(
            self._nodes, key=lambda node: (not node.healthy, _score(node.address, client))
        )


def _score(address: str, client: str) -> bytes:
    # A cheaper hash ranks some addresses alike for every client, and so spreads them unevenly.
    return blake2b(f"{address} {client}".encode(), digest_size=8).digest()


_WORTH_ANOTHER_NODE = frozenset({"unavailable", "overloaded", "unauthorized"})
