"""A played turn as the page shows it."""

from collections import defaultdict
from typing import Any

import msgspec

from ...interpreter.outcome import Outcome
from ...interpreter.rule import Rule
from ...logs.formats import LogEntry
from ...logs.record import shown_input


class Part(msgspec.Struct):
    """A sentence of an input, and where a rule must stand to answer it otherwise."""

    text: str
    pattern: str
    fallback: bool
    that: str = "*"
    topic: str = "*"


def parts_of(outcome: Outcome) -> list[Part]:
    """`outcome` must have its trace."""
    reply = outcome.reply
    chains: defaultdict[str, list[Rule]] = defaultdict(list)
    heard = ""
    for rule, step in zip(outcome.rules, reply.trace, strict=False):
        heard = heard if step.depth else step.input
        chains[heard].append(rule)
    parts, silent = [], []
    for sentence, response in zip(
        outcome.sentences, [*reply.responses, *[""] * len(outcome.sentences)], strict=False
    ):
        chain = chains[sentence.normalized]
        fell_back = any(rule.fallback for rule in chain) if chain else bool(response)
        part = Part(
            sentence.text + sentence.mark, sentence.normalized, reply.fallback and fell_back
        )
        if chain and chain[0].language == "aiml":
            if not chain[0].fallback:
                part.that, part.topic = chain[0].that, chain[0].topic
            # Only `$` puts a word before these wildcards.
            ranked = zip(sentence.words, chain[0].pattern.split(), strict=False)
            rivals = [at for at, (_, rival) in enumerate(ranked) if rival[0] in "_#$"]
            part.pattern = " ".join("$" * (at in rivals) + w for at, w in enumerate(sentence.words))
        if sentence.words:
            parts.append(part)
            silent += [part] * (not response.strip())
    # A reduction found no rule, or the turn ran out of budget.
    if reply.fallback and not any(part.fallback for part in parts):
        for part in silent or parts:
            part.fallback = True
    return parts


def shown(entry: LogEntry, outcome: Outcome | None) -> dict[str, Any]:
    """With no outcome, the input was past the bot's limit."""
    logged = {
        "text": shown_input(entry.text, entry.event),
        "time": entry.time,
        "logged": entry.reply,
    }
    if outcome is None:
        return logged | {
            "reply": "(refused as too long)",
            "fallback": True,
            "parts": [],
            "trace": [],
            "notes": [],
            "steps": 0,
        }
    return logged | {
        "reply": outcome.reply.text,
        "fallback": outcome.reply.fallback,
        "parts": parts_of(outcome),
        "trace": outcome.reply.trace,
        "notes": outcome.notes,
        "steps": outcome.steps,
    }
