"""Writing a script's topics, sets and lexicon into the brain."""

import marshal
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any

from ....knowledge.english import lexicon
from ....knowledge.english.wordnet import find_wordnet
from ....knowledge.sources.files import Source
from ...brain.builder import BrainBuilder
from ...rule import event_pattern
from . import nodes
from .lint import SetUses, check_script, each_rule
from .nodes import GRUNT, Node
from .script import ChatlScript, Declaration, ScriptRule
from .topics import EVENT_LABEL, EVENTS, GENERAL_TOPICS, SCHEMA
from .triggers import triggers

_MemberRow = tuple[str, str, int]


class ChatlCompiler:
    def __init__(self, builder: BrainBuilder) -> None:
        self._builder = builder
        self._script = ChatlScript(builder)

    def compile(self, sources: list[Source]) -> None:
        builder, script = self._builder, self._script
        for source in sources:
            script.read(source)
        undeclared = self._undeclared_sets()
        check_script(script, undeclared, builder.report)
        builder.db.executescript(SCHEMA)
        builder.db.executemany("INSERT INTO chatl_lexicon VALUES (?, ?)", lexicon.shards())
        members = sorted(set(self._member_rows(list(undeclared))))
        builder.db.executemany("INSERT INTO chatl_members VALUES (?, ?, ?)", members)
        events: dict[str, list[tuple[str, str]]] = {}
        for name, topic in script.topics.items():
            writer = _TopicWriter(builder, name, topic)
            body = writer.body()
            for event, key in writer.events:
                events.setdefault(event, []).append((name, key))
            builder.db.execute("INSERT INTO chatl_topics VALUES (?, ?)", (name, body))
        general = [name for name, t in script.topics.items() if t.is_general and name != GRUNT]
        builder.put(GENERAL_TOPICS, general)
        builder.put(EVENTS, events)

    def _undeclared_sets(self) -> SetUses:
        script = self._script
        uses: list[tuple[Node, str, int]] = []
        for declared in (*script.sets.values(), *script.topics.values()):
            uses.append(((nodes.ANY, *declared.members), declared.file, declared.line))
            uses += [(r.pattern, r.file, r.line.number) for r in each_rule(declared.rules)]
        return {
            name: (file, line)
            for node, file, line in reversed(uses)
            for name in nodes.set_names(node)
            if name not in script.sets and name not in script.topics
        }

    def _member_rows(self, undeclared: list[str]) -> Iterator[_MemberRow]:
        script = self._script
        for name, declared in script.sets.items():
            yield from _rows(declared.members, name, 0)
        for number, (name, declared) in enumerate(script.topics.items(), 1):
            yield from _rows(declared.members, name, 0 if name == GRUNT else number)
        phrases = [(name, name[1:]) for name in (*script.sets, *script.topics, *undeclared)]
        if undeclared and (wordnet := find_wordnet()):
            phrases += [(name, word) for name in undeclared for word in wordnet.synonyms(name[1:])]
        for name, phrase in phrases:
            if words := self._builder.normalizer.words(phrase.replace("_", " ")):
                yield from _phrase_rows(words, name, 0)


def _rows(members: list[Node], owner: str, topic_number: int) -> Iterator[_MemberRow]:
    for member in members:
        if member[0] != nodes.STAR:
            keys = [part[1] for part in (member[1:] if member[0] == nodes.ROW else [member])]
            yield from _phrase_rows(keys, owner, topic_number)


def _phrase_rows(keys: list[str], owner: str, topic_number: int) -> Iterator[_MemberRow]:
    for length in range(1, len(keys)):
        yield " ".join(keys[:length]), "", 0
    yield " ".join(keys), owner, topic_number


class _TopicWriter:
    def __init__(self, builder: BrainBuilder, name: str, topic: Declaration) -> None:
        self._builder = builder
        self._name = name
        self._topic = topic
        self._heads: list[tuple[Any, ...]] = []
        self._keys: set[str] = set()
        # The event and key of each event rule.
        self.events: list[tuple[str, str]] = []

    def body(self) -> bytes:
        """The topic in the form that `topics.Topic` loads."""
        responders: list[str] = []
        gambits: list[str] = []
        index: dict[str, list[int]] = {}
        for rule in self._topic.rules:
            if rule.event:
                self.events.append((rule.event, self._write(rule, None, "", is_catch_all=False)))
                continue
            if rule.line.label == "g":
                gambits.append(self._write(rule, None, "", is_catch_all=True))
                continue
            needed = triggers(rule.pattern)
            for key in sorted(needed or [""]):
                index.setdefault(key, []).append(len(responders))
            is_catch_all = self._name == GRUNT or (self._topic.is_general and needed is None)
            responders.append(self._write(rule, None, "", is_catch_all))
        return marshal.dumps((self._heads, responders, gambits, index, self._topic.is_general))

    def _write(
        self, rule: ScriptRule, parent: ScriptRule | None, parent_key: str, is_catch_all: bool
    ) -> str:
        label, number = rule.line.label, rule.line.number
        key = self._new_key(f"{parent_key} {label} {rule.line.text}")
        rule_id = self._builder.add_rule(
            "chatl",
            rule.file,
            number,
            event_pattern(rule.event)
            if rule.event
            else f"{label}: {rule.written_pattern}".rstrip(),
            (key, parent_key, rule.reply),
            that=(parent and parent.written_reply) or "*",
            topic=self._name,
            catch_all=is_catch_all,
        )
        for text, _ in rule.line.samples:
            self._builder.add_sample(text, rule.file, number)
        follow_ups = [self._write(child, rule, key, False) for child in rule.follow_ups]
        captures = nodes.most_captures(rule.pattern)
        label = EVENT_LABEL if rule.event else label
        self._heads.append((rule_id, key, label, rule.pattern, captures, is_catch_all, follow_ups))
        return key

    def _new_key(self, text: str) -> str:
        key = blake2b(text.encode(), digest_size=4).hexdigest()
        if key in self._keys:
            key = f"{key}-{len(self._keys)}"
        self._keys.add(key)
        return key
