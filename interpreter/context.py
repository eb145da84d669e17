"""What every turn of a loaded bot can read."""

from collections.abc import Collection
from pathlib import Path

from ..knowledge.clients.records import LearnedRule
from ..knowledge.sources.settings import time_zone
from .brain.compiled import Brain, make_normalizer


class BotContext:
    def __init__(self, brain_path: Path, seed: int = 0) -> None:
        self.brain = brain = Brain(brain_path)
        self.seed = seed
        self.settings = brain.settings
        self.limits = brain.settings.limits
        self.name = brain.settings.name
        self.zone = time_zone(brain.settings)
        self.normalizer = make_normalizer(brain.substitutions, brain.properties)
        # Nothing comes between one language's specific rules and its catch-alls, so that
        # language may try both in one search.
        self.has_one_stage = len(brain.languages) == 1 and not brain.settings.meaning.enabled
        # The commands and Python functions that the operator allows, and the server's other bots.
        self.commands: Collection[str] = frozenset()
        self.functions: Collection[str] = frozenset()
        self.peers: Collection[str] = frozenset()
        # The learned rules that apply to every client, and the lessons that apply to none.
        self.shared: list[LearnedRule] = []
        self.dropped: Collection[str] = frozenset()

    def share(self, approved: list[LearnedRule], dropped: Collection[str]) -> None:
        """`approved` is not copied. Between turns its owner may append to it, and no more."""
        self.shared = approved
        if dropped is not self.dropped and frozenset(dropped) != self.dropped:
            self.dropped = frozenset(dropped)
