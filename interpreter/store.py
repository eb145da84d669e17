"""What a bot in this process asks of the place that keeps its clients."""

from collections.abc import Collection, Sequence
from typing import Protocol

from ..knowledge.clients.records import Change, ClientRecord, LearnedRule


class Store(Protocol):
    def load(self, bot: str, client: str, /) -> ClientRecord: ...

    def save(
        self,
        bot: str,
        client: str,
        change: Change,
        /,
        *,
        lessons: Sequence[LearnedRule],
        approve: bool,
    ) -> None: ...

    def shared(self, bot: str, /) -> tuple[list[LearnedRule], Collection[str]]:
        """The rules approved for every client, and the lessons that were dropped."""
