"""Merging what is new into a client's record."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .records import Change, ClientRecord, LearnedRule


def apply_change(record: "ClientRecord", change: "Change") -> None:
    record.turns = change.turn
    history = record.history
    history.append(change.exchange)
    while len(history) > change.keep:
        history.pop(0)
    if change.predicates:
        record.predicates.update(change.predicates)
    for key, value in change.state.items():
        if value is None:
            record.state.pop(key, None)
        else:
            record.state[key] = value
    if change.learned:
        record.learned = merge_learned(record.learned, change.learned)


def merge_learned(older: "list[LearnedRule]", newer: "list[LearnedRule]") -> "list[LearnedRule]":
    return list({rule.key: rule for rule in older + newer}.values())
