"""A brain's topics, sets and lexicon, each read from it on first use."""

import marshal
from functools import cached_property, lru_cache
from typing import NamedTuple

from ....knowledge.english.lexicon import Entry, look_up
from ....knowledge.english.numerals import is_numeral
from ....knowledge.english.wordnet import WordNet, find_wordnet
from ...brain.compiled import Brain
from .nodes import Node

SCHEMA = """
CREATE TABLE chatl_topics (name TEXT PRIMARY KEY, body BLOB);
CREATE TABLE chatl_lexicon (prefix TEXT PRIMARY KEY, shard TEXT);
-- A member is a ~SET, or keys with spaces between. The first words of a phrase have a row with no
-- owner. `topic` numbers the topic that the member opens, or is 0.
CREATE TABLE chatl_members (
    member TEXT, owner TEXT, topic INTEGER, PRIMARY KEY (member, owner, topic)
) WITHOUT ROWID;
"""
GENERAL_TOPICS = "chatl general topics"
# For each event, the topic and key of each of its rules.
EVENTS = "chatl events"
# In a RuleHead, "e" is a follow-up.
EVENT_LABEL = "event"
# A key of a client's state.
CURRENT_TOPIC = "chatl topic"

# These bound a long-running pump's memory.
_LOADED_WORDS = 20_000
_LOADED_TOPICS = 5_000
_LOADED_SHARDS = 500
_LONGEST_WORD = 200


class RuleHead(NamedTuple):
    """What is needed to match a rule. Its reply is loaded only when it fires."""

    rule_id: int
    # Names the rule in a client's record. It outlasts edits to the rest of the script.
    key: str
    label: str
    pattern: Node
    captures: int
    is_catch_all: bool
    # The keys of its follow-ups.
    follow_ups: list[str]


class Topic:
    def __init__(self, name: str, body: bytes) -> None:
        heads, responders, gambits, self._index, self.is_general = marshal.loads(body)
        self.name = name
        self.heads = {fields[1]: RuleHead(*fields) for fields in heads}
        self.gambits = [self.heads[key] for key in gambits]
        self._responders = [self.heads[key] for key in responders]

    def responders_for(self, keys: list[str]) -> list[RuleHead]:
        """In file order, without those that need a word that the sentence lacks."""
        index: dict[str, list[int]] = self._index
        numbers = set(index.get("", ()))
        for key in keys:
            if key in index:
                numbers.update(index[key])
        return [self._responders[number] for number in sorted(numbers)]


class Member(NamedTuple):
    """A word or phrase that is listed somewhere, or the start of one."""

    keys: str
    sets: tuple[str, ...]
    # The number in file order, and the name, of each topic that has it as a keyword.
    topics: tuple[tuple[int, str], ...]
    starts_phrase: bool


class Word(NamedTuple):
    entry: Entry
    keys: tuple[str, ...]
    members: list[Member]
    is_numeral: bool


class Library:
    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self.general_topics: list[str] = brain.part(GENERAL_TOPICS)
        self.events: dict[str, list[tuple[str, str]]] = brain.part(EVENTS)
        self.topic = lru_cache(_LOADED_TOPICS)(self._read_topic)
        self._kept_word = lru_cache(_LOADED_WORDS)(self._read_word)
        self.member = lru_cache(_LOADED_WORDS)(self._read_member)
        self._owners_of_set = lru_cache(_LOADED_WORDS)(self._read_owners)
        self._shard = lru_cache(_LOADED_SHARDS)(self._read_shard)

    @cached_property
    def wordnet(self) -> WordNet | None:
        return find_wordnet()

    def word(self, word: str) -> Word:
        return self._kept_word(word[:_LONGEST_WORD])

    def _read_topic(self, name: str) -> Topic | None:
        query = "SELECT body FROM chatl_topics WHERE name = ?"
        row = self._brain.db.execute(query, (name,)).fetchone()
        return None if row is None else Topic(name, row[0])

    def _read_shard(self, prefix: str) -> str:
        query = "SELECT shard FROM chatl_lexicon WHERE prefix = ?"
        row = self._brain.db.execute(query, (prefix,)).fetchone()
        return "" if row is None else str(row[0])

    def _read_owners(self, member: str) -> list[tuple[str, int]]:
        query = "SELECT owner, topic FROM chatl_members WHERE member = ?"
        return self._brain.db.execute(query, (member,)).fetchall()

    def _read_word(self, word: str) -> Word:
        entry = look_up(word, self._shard)
        keys = (f"'{word}", *entry.bases)
        members = list(filter(None, map(self._read_member, keys)))
        return Word(entry, keys, members, is_numeral(word))

    def _read_member(self, keys: str) -> Member | None:
        """A member of a set belongs to every set that holds that one."""
        owners = self._read_owners(keys)
        if not owners:
            return None
        starts_phrase = ("", 0) in owners
        sets: dict[str, None] = {}
        topics = set()
        while owners:
            owner, topic = owners.pop()
            if topic:
                topics.add((topic, owner))
            if owner and owner not in sets:
                sets[owner] = None
                owners += self._owners_of_set(owner)
        return Member(keys, tuple(sets), tuple(topics), starts_phrase)
