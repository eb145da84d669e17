"""Choosing a reply: follow-ups, the current topic, other topics, then a grunt and a gambit."""

from collections.abc import Iterator
from typing import Any

from ....knowledge.clients.records import ClientRecord
from ....normalize import Sentence
from ...context import BotContext
from ...rule import Rule
from ...turn import Turn
from ..language import Responder
from .commands import Context, Failed, run
from .matcher import Matcher
from .nodes import GRUNT
from .reading import Reading
from .topics import CURRENT_TOPIC, Library, Line, Topic

# Keys of a client's state: [the turn's number, [sentence, topic, rule key]...] for the rules whose
# follow-ups wait, and for each topic the keys of the gambits that were said.
_WAITING = "chatl follow-ups"
_SAID = "chatl said {}"
_MOST_WAITING = 8

_STEPS_PER_TOPIC = 40
_STEPS_PER_RULE = 10


class ChatlResponder(Responder):
    def __init__(self, bot: BotContext) -> None:
        self._brain = bot.brain
        self._library = Library(bot.brain)

    def answer_specific(self, turn: Turn, sentence: Sentence) -> str | None:
        reading = self._read(turn, sentence)
        answer: str | None
        for topic, line in self._follow_ups(turn):
            if answer := self._try(turn, reading, topic, line, "a follow-up"):
                return answer
        for topic, reason in self._open_topics(turn, reading):
            if answer := self._respond(turn, reading, topic, reason, catch_alls=False):
                return answer
        return None

    def answer_catch_all(self, turn: Turn, sentence: Sentence) -> str | None:
        reading = self._read(turn, sentence)
        for topic in self._topics(turn, self._library.general_topics):
            if answer := self._respond(turn, reading, topic, "a catch-all", catch_alls=True):
                return answer
        said = self._grunt(turn, reading), self._gambit(turn, reading)
        return " ".join(filter(None, said)) or None

    def explain(self, turn: Turn, rule: Rule, sentence: Sentence) -> str | None:
        from .explanation import explain_pattern

        reading = self._read(turn, sentence)
        [topic] = self._topics(turn, [rule.topic])
        key, parent, _ = rule.body
        line = topic.lines[key]
        if not _suits(line, reading):
            kinds = (
                ("a statement", "questions") if line.label == "?" else ("a question", "statements")
            )
            return "the input is {}, and the rule answers {}".format(*kinds)
        if reason := explain_pattern(line.pattern, self._matcher(turn, reading, topic), sentence):
            return reason
        if parent:
            is_waiting = any(waiting.rule_id == rule.id for _, waiting in self._follow_ups(turn))
            return None if is_waiting else f"it follows {rule.that!r}, which was not just said"
        names = [open_topic.name for open_topic, _ in self._open_topics(turn, reading)]
        if topic.name not in (*names, GRUNT):
            return f"the topic {topic.name} is not current, and the input has none of its keywords"
        is_said = key in turn.get_state(_SAID.format(topic.name), ())
        return "the gambit has been said to this client" if is_said else None

    def record_for(self, rule: Rule) -> ClientRecord:
        topic = self._library.topic(rule.topic)
        if topic is None or topic.name == GRUNT or topic.is_general:
            state: dict[str, Any] = {}
        else:
            earlier = [line.key for line in topic.gambits if line.rule_id < rule.id]
            state = {CURRENT_TOPIC: topic.name, _SAID.format(topic.name): earlier}
        if parent := rule.body[1]:
            state[_WAITING] = [0, [0, rule.topic, parent]]
        return ClientRecord(state=state)

    def _read(self, turn: Turn, sentence: Sentence) -> Reading:
        reading: Reading | None = turn.scratch.get("chatl reading")
        if reading is None or reading.sentence is not sentence:
            reading = turn.scratch["chatl reading"] = Reading(sentence, self._library, turn)
        return reading

    def _topics(self, turn: Turn, names: list[str]) -> Iterator[Topic]:
        """A record may name a topic that the script no longer has."""
        for name in names:
            turn.spend(_STEPS_PER_TOPIC)
            if topic := self._library.topic(name):
                yield topic

    def _open_topics(self, turn: Turn, reading: Reading) -> Iterator[tuple[Topic, str]]:
        current = turn.get_state(CURRENT_TOPIC)
        reasons = {current: "the current topic"} if current else {}
        for name in reading.named_topics:
            reasons.setdefault(name, "a keyword of its topic")
        for name in self._library.general_topics:
            reasons.setdefault(name, "a general topic")
        return ((topic, reasons[topic.name]) for topic in self._topics(turn, list(reasons)))

    def _follow_ups(self, turn: Turn) -> Iterator[tuple[Topic, Line]]:
        """Those of the replies to this turn's earlier sentences, then those of the last turn."""
        number = turn.record.turns
        now = _waiting(turn.state.get(_WAITING), number + 1)
        before = _waiting(turn.record.state.get(_WAITING), number)
        for _, name, key in [*(w for w in now if w[0] < turn.position), *before]:
            for topic in self._topics(turn, [name]):
                parent = topic.lines.get(key)
                for line in map(topic.lines.__getitem__, parent.follow_ups if parent else ()):
                    turn.spend(1 + (len(turn.fired) >> 3))
                    if all(rule.id != line.rule_id for rule in turn.fired):
                        yield topic, line

    def _respond(
        self, turn: Turn, reading: Reading, topic: Topic, reason: str, catch_alls: bool
    ) -> str | None:
        turn.spend(len(reading.keys) >> 3)
        for line in topic.responders_for(reading.keys):
            turn.spend(1)
            is_offered = line.is_catch_all == catch_alls and _suits(line, reading)
            if is_offered and (answer := self._try(turn, reading, topic, line, reason)):
                return answer
        return None

    def _grunt(self, turn: Turn, reading: Reading) -> str | None:
        for topic in self._topics(turn, [GRUNT]):
            if answer := self._respond(turn, reading, topic, "a grunt", catch_alls=True):
                return answer
            left = topic.gambits.copy()
            while left:
                line = left.pop(turn.choose(range(len(left))))
                if answer := self._try(turn, reading, topic, line, "a grunt"):
                    return answer
        return None

    def _gambit(self, turn: Turn, reading: Reading) -> str | None:
        names = dict.fromkeys([*reading.named_topics, turn.get_state(CURRENT_TOPIC)])
        for topic in self._topics(turn, list(filter(None, names))):
            said = set(turn.get_state(_SAID.format(topic.name), ()))
            turn.spend(len(topic.gambits) >> 2)
            for line in topic.gambits:
                if line.key not in said and (
                    answer := self._try(turn, reading, topic, line, "a gambit")
                ):
                    return answer
        return None

    def _matcher(self, turn: Turn, reading: Reading, topic: Topic) -> Matcher:
        return Matcher(reading, turn.get_state(CURRENT_TOPIC) == topic.name)

    def _try(self, turn: Turn, reading: Reading, topic: Topic, line: Line, reason: str) -> str:
        """The rule's reply. If that is empty, the rule has left no trace."""
        matcher = self._matcher(turn, reading, topic)
        if not matcher.holds(line.pattern):
            return ""
        turn.spend(_STEPS_PER_RULE)
        captures = matcher.captures(line.pattern) if line.captures else []
        rule = self._brain.rule(line.rule_id)
        if rule.program is None:
            rule.program = rule.body[2]
        checkpoint, dead_end = turn.checkpoint(), turn.dead_end
        details = None if turn.trace is None else _details(reading, reason)
        turn.fire(rule, reading.sentence, captures, details)
        _remember(turn, topic, line)
        try:
            answer = run(rule.program, Context(turn, self._library, captures))
        except Failed:
            answer = ""
        if not answer:
            turn.undo(checkpoint)
            turn.dead_end = dead_end
        return answer


def _suits(line: Line, reading: Reading) -> bool:
    return line.label not in "s?" or reading.grammar.is_question == (line.label == "?")


def _waiting(stored: list[Any] | None, turn_number: int) -> list[list[Any]]:
    return stored[1:] if stored and stored[0] == turn_number else []


def _remember(turn: Turn, topic: Topic, line: Line) -> None:
    """Done before the reply runs, so that its ^topic has the last word."""
    if line.follow_ups:
        number = turn.record.turns + 1
        others = _waiting(turn.state.get(_WAITING), number)[: _MOST_WAITING - 1]
        turn.set_state(_WAITING, [number, [turn.position, topic.name, line.key], *others])
    if topic.name == GRUNT:
        return
    if line.label == "g":
        key = _SAID.format(topic.name)
        turn.set_state(key, [*turn.get_state(key, ()), line.key])
    enters = line.label in "sug?" and not topic.is_general
    if enters and turn.get_state(CURRENT_TOPIC) != topic.name:
        turn.set_state(CURRENT_TOPIC, topic.name)


def _details(reading: Reading, reason: str) -> dict[str, str]:
    kind = reading.grammar.question_type
    sentence = f"a {kind.replace('yesno', 'yes-or-no')} question" if kind else "a statement"
    return {"reached as": reason, "sentence": f"{sentence}, {reading.grammar.tense} tense"}
