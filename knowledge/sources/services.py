"""A service as `bot.toml` describes it, and the templates in that description."""

import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal

import msgspec

SECRET_PREFIX = "DINAH_SECRET_"
# What a mail says unless its `body` says otherwise.
MAIL_BODY = "{input}\n\n{transcript}"

# Groups: 1 a name in doubled braces, which stands for itself; 2 a secret; 3 a placeholder.
_FIELD = re.compile(r"\{(\{\w[\w.-]*\})\}|\$\{(\w+)\}|\{(\w[\w.-]*)\}")
_AUTHORITY = re.compile(r"\w+://[^/?#]*")


class Service(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    url: Annotated[str, msgspec.Meta(pattern="^(http|smtp)s?://")]
    # Unless it is given: POST with a `body`, and otherwise GET.
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] | None = None
    # The query parameter, or the field of the body, that carries the call's text.
    field: str | None = None
    # The dotted path to the answer in a JSON response. Empty: the whole body is the answer.
    reply_field: str = ""
    timeout: Annotated[float, msgspec.Meta(gt=0)] = 5.0
    headers: dict[str, str] = {}
    body: dict[str, Any] | str | None = None
    # For each predicate, the dotted path to its value in a JSON response.
    store: dict[str, str] = {}
    # The rest is for mail.
    to: str | list[str] = ""
    sender: str = msgspec.field(default="", name="from")
    subject: str = "A message from a visitor"
    reply_to: str = ""
    user: str = ""
    password: str = ""

    @property
    def is_mail(self) -> bool:
        return self.url.startswith("smtp")

    def placeholders(self) -> list[str]:
        return self._names(3)

    def secrets(self) -> list[str]:
        return self._names(2)

    def _names(self, group: int) -> list[str]:
        templates = [self.url, self.headers, self.body, self.user, self.password]
        if self.is_mail:
            templates += self.subject, self.reply_to, self.body or MAIL_BODY
        found = (field[group] for text in _texts(templates) for field in _FIELD.finditer(text))
        return list(dict.fromkeys(filter(None, found)))

    def fault(self) -> str | None:
        """What makes it unusable, or would let a client choose where a call goes."""
        fixed = [_AUTHORITY.findall(self.url)[0], self.to, self.sender, self.user, self.password]
        for text in _texts(fixed):
            if names := placeholders_in(text):
                return f"{{{names[0]}}} may not stand in a host, a login, `to` or `from`"
        if self.is_mail and not (self.to and self.sender):
            return "a mail needs `to` and `from`"
        if self.body is not None and self.is_mail != isinstance(self.body, str):
            return "`body` must be " + (
                "text" if self.is_mail else 'a table, such as { a = "{b}" }'
            )
        return (
            "`to` needs a `url` that starts with smtp://" if self.to and not self.is_mail else None
        )


def placeholders_in(template: str) -> list[str]:
    return [field[3] for field in _FIELD.finditer(template) if field[3]]


def fill(template: Any, value: Callable[[str], str], secret: Callable[[str], str]) -> Any:
    """Fill every text in a table or list. In one pass, so that no value is read as a template."""
    if isinstance(template, dict):
        return {key: fill(each, value, secret) for key, each in template.items()}
    if isinstance(template, list):
        return [fill(each, value, secret) for each in template]
    if isinstance(template, str):
        return _FIELD.sub(lambda f: f[1] or (secret(f[2]) if f[2] else value(f[3])), template)
    return template


def _texts(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list):
        for each in template.values() if isinstance(template, dict) else template:
            yield from _texts(each)
