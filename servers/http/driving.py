"""The fields of /chat with which a program drives a bot, and who may send them."""

import msgspec

from ...interpreter.rule import START_EVENT
from ...knowledge.clients.formats import UNREADABLE
from ..shared.messages import BotInfo, Request
from .fields import Fields, text_field
from .responses import Refusal, bad_request

DRIVING_FIELDS = frozenset(("event", "predicates", "read"))


def read_driving(fields: Fields) -> Request | None:
    """In a query or a form, `predicates` is JSON, and `read` is names with commas between."""
    predicates, read = fields.get("predicates"), fields.get("read")
    try:
        given = {
            "event": text_field(fields, "event") or None,
            "predicates": msgspec.json.decode(predicates or "null")
            if isinstance(predicates, str)
            else predicates,
            "read": (read.split(",") if read else None) if isinstance(read, str) else read,
        }
        driving = msgspec.convert(given, Request)
    except UNREADABLE as error:
        raise bad_request(f"bad predicates or read: {error}") from None
    return None if driving == Request() else driving


def require_public(driving: Request, bot: BotInfo) -> None:
    names = [*(driving.predicates or ()), *(driving.read or ())]
    private = [f"the predicate {name!r:.60}" for name in names if name not in bot.predicates]
    if driving.event and driving.event.lower() not in (START_EVENT, *bot.events):
        private.append(f"the event {driving.event!r:.60}")
    if private:
        message = f"{private[0]} is not under [public] in bot.toml, so it needs an API key"
        raise Refusal(403, "forbidden", message)
