"""Turning a logged conversation into a test."""

from collections.abc import Iterable
from datetime import UTC, datetime

from ...interpreter.engine import Engine
from ...interpreter.outcome import Outcome
from ...knowledge.errors import DinahError
from ...logs.formats import LogEntry
from ..onslaught.player import UNTIMED, direct_rules
from ..options.common import printable
from .checks import CLIENT
from .conversation import Conversation
from .script import FORMAT_VERSION, ExpectedTurn, one_line, written_assignment

LAST = "last"
# Other clients at other times. A reply that is the same for them all depends on neither.
_RETAKES = [(f"retake {number}", UNTIMED + number * 3_456_789) for number in range(1, 13)]
_CLIENTS_NAMED = 10


def find_conversation(entries: Iterable[LogEntry], client: str, bot: str) -> list[LogEntry]:
    """A client's entries; with this bot, if the log has any."""
    spoken: dict[tuple[str, str], list[LogEntry]] = {}
    others: dict[str, None] = {}
    for entry in entries:
        if entry.client and client in (entry.client, LAST):
            key = entry.bot, entry.client
            spoken[key] = spoken.pop(key, [])  # The latest speaker goes to the end.
            spoken[key].append(entry)
        elif entry.client:
            others[entry.client] = others.pop(entry.client, None)
    if keys := [key for key in spoken if key[0] == bot] or list(spoken):
        return spoken[keys[-1]]
    if not others:
        raise DinahError("the log holds no conversation; for plain text, add --conversations")
    latest = ", ".join(list(others)[-_CLIENTS_NAMED:])
    raise DinahError(f"the log has no client {client!r}; the latest are {printable(latest)}")


def record_test(engine: Engine, entries: list[LogEntry]) -> str:
    """It expects the logged replies or, where a reply is random or depends on time, the rule."""
    lines = [f"format: {FORMAT_VERSION}", f"test: {_title(entries[0])}"]
    takes = [_play(engine, entries, *take) for take in [(CLIENT, UNTIMED), *_RETAKES]]
    given: dict[str, str | None] = {}
    for entry, outcome, *retakes in zip(entries, *takes, strict=True):
        if outcome is None:
            continue
        given |= entry.predicates or {}
        if entry.event == "":
            continue
        if any(note.startswith("service ") for note in outcome.notes):
            lines.append("# This turn calls a service. Put a `stub:` line here.")
        lines += (f"set: {written_assignment(*pair)}" for pair in given.items())
        given = {}
        reply = one_line(outcome.reply.text)
        logged = reply if entry.reply is None else one_line(entry.reply)
        lines.append(f"event: {entry.event}" if entry.event else f"user: {one_line(entry.text)}")
        is_steady = all(other and other.reply.text == outcome.reply.text for other in retakes)
        if outcome.reply.fallback and (logged == reply or not is_steady):
            lines += ["# No answer yet. Put the reply that you want here.", "fallback: yes"]
        elif not is_steady:
            lines += (
                f"rule: {one_line(rule.pattern) or rule.ref}" for rule in direct_rules(outcome)
            )
        elif logged != reply:
            lines += [f"bot: {logged}", f"# The bot now says: {reply}"]
        else:
            lines.append(f"bot: {reply}".rstrip())
    return "".join(f"{printable(line)}\n" for line in lines)


def _title(first: LogEntry) -> str:
    """Not the client's key: that may be an address, or a secret token."""
    if first.time is None:
        return f"A conversation that starts: {one_line(first.text)[:60]}"
    return f"A conversation of {datetime.fromtimestamp(first.time, UTC):%Y-%m-%d %H:%M}"


def _play(engine: Engine, entries: list[LogEntry], client: str, now: float) -> list[Outcome | None]:
    conversation = Conversation(engine, client)
    outcomes: list[Outcome | None] = []
    for entry in entries:
        step = ExpectedTurn(one_line(entry.text), 0, now, entry.event, entry.predicates or {})
        try:
            outcome = conversation.run(step)
        except DinahError:  # Past one of the bot's limits.
            outcomes.append(None)
        else:
            conversation.keep(outcome)
            outcomes.append(outcome)
    return outcomes
