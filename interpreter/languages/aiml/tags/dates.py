"""Today's date, and the time between two dates."""

from collections.abc import Callable
from datetime import datetime

from ..matcher import Match
from ..nodes import Attributes, Nodes
from .table import Aiml, Program, attribute, operation


def _format(attributes: Attributes, aiml: Aiml) -> Callable[[Match, datetime | None], str]:
    """For writing a moment, or for reading. A bot that gives both forms means the same by each."""
    from ..calendar import from_java_format

    is_java = "jformat" in attributes and "format" not in attributes
    written = attribute(attributes, "jformat" if is_java else "format", aiml)
    return lambda match, when: from_java_format(written(match), when) if is_java else written(match)


@operation("date", attributes="format jformat locale timezone", is_empty=True)
def date(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    from ..calendar import format_date, moment

    form = _format(attributes, aiml)
    locale, zone = (attribute(attributes, name, aiml) for name in ("locale", "timezone"))

    def run(match: Match) -> str:
        when = moment(match.turn.now, zone(match), match.turn.bot.zone)
        written = form(match, when)
        match.turn.spend(50 + 10 * len(written))
        return format_date(when, written, locale(match))

    return run


@operation("interval", attributes="format jformat locale timezone style from to")
def interval(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    from ..calendar import between, moment, parse_date

    form, style = _format(attributes, aiml), attribute(attributes, "style", aiml, "days")
    ends = [attribute(attributes, name, aiml) for name in ("from", "to")]
    unknown = aiml.properties.get("default-get") or "unknown"

    def run(match: Match) -> str:
        match.turn.spend(1000)
        today, written = (
            moment(match.turn.now, "", match.turn.bot.zone).replace(tzinfo=None),
            form(match, None),
        )
        start, end = (parse_date(text(match), written, today) for text in ends)
        count = between(start, end, style(match)) if start and end else None
        return unknown if count is None else str(count)

    return run
