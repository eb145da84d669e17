"""Drafted rules, and the file that holds them."""

from collections.abc import Iterable

import msgspec

from ....interpreter.engine import Engine
from ..authoring import CLOSING, OPENING, category, comment, reduction
from ..groups import Group, Unanswered, group_unanswered
from ..rules import RuleName

_LONGEST_SHOWN = 120
_RULES_TO_WRITE = 50


class Draft(msgspec.Struct):
    pattern: str
    # The text that it reduces to, the rule that takes that text, and its reply.
    target: str
    rule: RuleName
    reply: str
    confidence: float
    # Inputs of the log that it newly answers.
    gain: int = 0
    samples: list[str] = []
    # How many clients chose this answer by a button.
    confirmed: int = 0


class Drafted(msgspec.Struct):
    rules: list[Draft]
    # Fallbacks that the replay with all the rules no longer had.
    gain: int
    # Rules left out because they changed an input that had an answer.
    withdrawn: int
    # Replies that changed only because they state the bot's size.
    size_replies: int
    to_write: list[Group]
    # Answers by meaning that changed because the rules add examples.
    shifted: int = 0
    # Each rule is one whole wording, for a sheet. They need no proof by replay.
    are_wordings: bool = False


def rules_to_write(unanswered: list[Unanswered], engine: Engine) -> list[Group]:
    groups, _ = group_unanswered(unanswered, engine)
    return [g for g in groups if g.inputs[0].words and not g.nearest][:_RULES_TO_WRITE]


def bare_aiml(drafts: Iterable[Draft]) -> str:
    rules = (category(draft.pattern, reduction(draft.target)) for draft in drafts)
    return "".join([OPENING, comment("Drafted by `dinah onslaught`."), *rules, CLOSING])


def draft_file(drafted: Drafted) -> str:
    """Rules for one answer stand together, and the answers that gain most come first."""
    by_target: dict[str, list[Draft]] = {}
    for draft in drafted.rules:
        by_target.setdefault(draft.target, []).append(draft)
    parts = [
        OPENING,
        comment(
            f"Drafted by `dinah onslaught`. Rules: {len(drafted.rules):,}. "
            f"Inputs newly answered: {drafted.gain:,}.",
            "In a replay of the log they changed no input that had an answer. They are guesses",
            "all the same: read the samples, delete what is wrong, and put this file in the bot.",
        ),
    ]
    for drafts in sorted(by_target.values(), key=lambda same: -sum(d.gain for d in same)):
        first = drafts[0]
        heading = f"===== To {first.target} ({first.rule.place})", f"Reply: {_cut(first.reply)}"
        parts.append("\n" + comment(*heading))
        for draft in drafts:
            parts.append("\n" + comment(f"Gain {draft.gain:,}, confidence {draft.confidence:.2f}"))
            parts.append(category(draft.pattern, reduction(draft.target), draft.samples))
    if drafted.to_write:
        groups = (
            f"{group.count:>6,} x " + " | ".join(_cut(item.text) for item in group.inputs[:3])
            for group in drafted.to_write
        )
        parts.append(
            "\n" + comment("===== Rules to write: the bot has nothing near these", *groups)
        )
    return "".join([*parts, CLOSING])


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"
