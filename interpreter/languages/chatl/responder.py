"""Choosing a reply: follow-ups, the current topic, other topics, then a grunt and a gambit."""

from collections.abc import Iterator
from typing import Any

from ....knowledge.clients.records import ClientRecord
from ....normalize import Sentence
from ...context import BotContext
from ...rule import Rule, event_pattern
from ...turn import SERVICE_ERROR, Turn
from ..language import Responder
from .commands import Context, Failed, run
from .conditions import predicates_for
from .explanation import explain_pattern
from .matcher import Matcher
from .nodes import GRUNT, NO_TOPIC
from .parsed import ParsedSentence
from .topics import CURRENT_TOPIC, EVENT_LABEL, Library, RuleHead, Topic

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
        parsed = self._read(turn, sentence)
        answer: str | None
        for topic, head in self._follow_ups(turn):
            if answer := self._try(turn, parsed, topic, head, "a follow-up"):
                return answer
        for topic, reason in self._open_topics(turn, parsed):
            if answer := self._respond(turn, parsed, topic, reason, catch_alls=False):
                return answer
        return None

    def answer_catch_all(self, turn: Turn, sentence: Sentence) -> str | None:
        parsed = self._read(turn, sentence)
        for topic in self._topics(turn, self._library.general_topics):
            if answer := self._respond(turn, parsed, topic, "a catch-all", catch_alls=True):
                return answer
        said = self._grunt(turn, parsed), self._gambit(turn, parsed)
        return " ".join(filter(None, said)) or None

    def answer_event(self, turn: Turn, name: str) -> str | None:
        if name not in self._library.events:
            return None
        parsed = self._read(turn, Sentence([event_pattern(name)], ""))
        current = turn.get_state(CURRENT_TOPIC)
        for place, key in sorted(self._library.events[name], key=lambda at: at[0] != current):
            for topic in self._topics(turn, [place]):
                answer = self._try(turn, parsed, topic, topic.heads[key], "an event")
                if answer is not None:
                    return answer
        return None

    def explain(self, turn: Turn, rule: Rule, sentence: Sentence) -> str | None:
        parsed = self._read(turn, sentence)
        [topic] = self._topics(turn, [rule.topic])
        key, parent, _ = rule.body
        head = topic.heads[key]
        if head.label == EVENT_LABEL:
            return "the rule takes an event, which no input can raise"
        if not _suits(head, parsed):
            if head.label == "?":
                return "the input is a statement, and the rule answers questions"
            return "the input is a question, and the rule answers statements"
        if reason := explain_pattern(head.pattern, self._matcher(turn, parsed, topic), sentence):
            return reason
        if parent:
            is_waiting = any(waiting.rule_id == rule.id for _, waiting in self._follow_ups(turn))
            return None if is_waiting else f"it follows {rule.that!r}, which was not just said"
        names = [open_topic.name for open_topic, _ in self._open_topics(turn, parsed)]
        if topic.name not in (*names, GRUNT):
            return f"the topic {topic.name} is not current, and the input has none of its keywords"
        is_said = key in turn.get_state(_SAID.format(topic.name), ())
        return "the gambit has been said to this client" if is_said else None

    def record_for(self, rule: Rule) -> ClientRecord:
        topic = self._library.topic(rule.topic)
        if topic is None or topic.name in (GRUNT, NO_TOPIC) or topic.is_general:
            state: dict[str, Any] = {}
        else:
            earlier = [head.key for head in topic.gambits if head.rule_id < rule.id]
            state = {CURRENT_TOPIC: topic.name, _SAID.format(topic.name): earlier}
        key, parent, _ = rule.body
        if parent:
            state[_WAITING] = [0, [0, rule.topic, parent]]
        needed = predicates_for(topic.heads[key].pattern, self._brain.defaults) if topic else {}
        return ClientRecord(predicates=needed, state=state)

    def _read(self, turn: Turn, sentence: Sentence) -> ParsedSentence:
        parsed: ParsedSentence | None = turn.scratch.get("chatl reading")
        if parsed is None or parsed.sentence is not sentence:
            parsed = turn.scratch["chatl reading"] = ParsedSentence(sentence, self._library, turn)
        return parsed

    def _topics(self, turn: Turn, names: list[str]) -> Iterator[Topic]:
        """Skips unknown names: a client's record may name a topic that has been removed."""
        for name in names:
            turn.spend(_STEPS_PER_TOPIC)
            if topic := self._library.topic(name):
                yield topic

    def _open_topics(self, turn: Turn, parsed: ParsedSentence) -> Iterator[tuple[Topic, str]]:
        current = turn.get_state(CURRENT_TOPIC)
        reasons = {current: "the current topic"} if current else {}
        for name in parsed.named_topics:
            reasons.setdefault(name, "a keyword of its topic")
        for name in self._library.general_topics:
            reasons.setdefault(name, "a general topic")
        return ((topic, reasons[topic.name]) for topic in self._topics(turn, list(reasons)))

    def _follow_ups(self, turn: Turn) -> Iterator[tuple[Topic, RuleHead]]:
        """Those of the replies to this turn's earlier sentences, then those of the last turn."""
        number = turn.record.turns
        now = _waiting(turn.state.get(_WAITING), number + 1)
        before = _waiting(turn.record.state.get(_WAITING), number)
        for _, name, key in [*(w for w in now if w[0] < turn.position), *before]:
            for topic in self._topics(turn, [name]):
                parent = topic.heads.get(key)
                for head in map(topic.heads.__getitem__, parent.follow_ups if parent else ()):
                    turn.spend(1 + (len(turn.fired) >> 3))
                    if all(rule.id != head.rule_id for rule in turn.fired):
                        yield topic, head

    def _respond(
        self, turn: Turn, parsed: ParsedSentence, topic: Topic, reason: str, catch_alls: bool
    ) -> str | None:
        turn.spend(len(parsed.keys) >> 3)
        for head in topic.responders_for(parsed.keys):
            turn.spend(1)
            is_offered = head.is_catch_all == catch_alls and _suits(head, parsed)
            if is_offered and (answer := self._try(turn, parsed, topic, head, reason)):
                return answer
        return None

    def _grunt(self, turn: Turn, parsed: ParsedSentence) -> str | None:
        for topic in self._topics(turn, [GRUNT]):
            if answer := self._respond(turn, parsed, topic, "a grunt", catch_alls=True):
                return answer
            left = topic.gambits.copy()
            while left:
                head = left.pop(turn.choose(range(len(left))))
                if answer := self._try(turn, parsed, topic, head, "a grunt"):
                    return answer
        return None

    def _gambit(self, turn: Turn, parsed: ParsedSentence) -> str | None:
        names = dict.fromkeys([*parsed.named_topics, turn.get_state(CURRENT_TOPIC)])
        for topic in self._topics(turn, list(filter(None, names))):
            said = set(turn.get_state(_SAID.format(topic.name), ()))
            turn.spend(len(topic.gambits) >> 2)
            for head in topic.gambits:
                if head.key not in said and (
                    answer := self._try(turn, parsed, topic, head, "a gambit")
                ):
                    return answer
        return None

    def _matcher(self, turn: Turn, parsed: ParsedSentence, topic: Topic) -> Matcher:
        return Matcher(parsed, turn.get_state(CURRENT_TOPIC) == topic.name)

    def _try(
        self, turn: Turn, parsed: ParsedSentence, topic: Topic, head: RuleHead, reason: str
    ) -> str | None:
        """The rule's reply, or None with what it changed undone. Only an event's may be empty."""
        matcher = self._matcher(turn, parsed, topic)
        if not matcher.holds(head.pattern):
            return None
        turn.spend(_STEPS_PER_RULE)
        captures = matcher.captures(head.pattern) if head.captures else []
        rule = self._brain.rule(head.rule_id)
        if rule.program is None:
            rule.program = rule.body[2]
        checkpoint, dead_end, was_taken = turn.checkpoint(), turn.dead_end, turn.has_taken_message
        is_event = head.label == EVENT_LABEL
        details = None if turn.trace is None or is_event else _details(parsed, reason)
        turn.fire(rule, parsed.sentence, captures, details)
        _remember(turn, topic, head)
        try:
            answer = run(rule.program, Context(turn, self._library, captures))
            if answer or is_event:
                return answer
        except Failed:
            pass
        draft = turn.predicates
        turn.undo(checkpoint)
        turn.dead_end = dead_end
        # A call cannot be undone: later rules read why it failed, and it has had the message.
        if SERVICE_ERROR in draft:
            turn.predicates[SERVICE_ERROR] = draft[SERVICE_ERROR]
        else:
            turn.has_taken_message = was_taken
        return None


def _suits(head: RuleHead, parsed: ParsedSentence) -> bool:
    return head.label not in "s?" or parsed.grammar.is_question == (head.label == "?")


def _waiting(stored: list[Any] | None, turn_number: int) -> list[list[Any]]:
    return stored[1:] if stored and stored[0] == turn_number else []


def _remember(turn: Turn, topic: Topic, head: RuleHead) -> None:
    """Done before the reply runs, so that a ^topic in the reply overrides the topic."""
    if head.follow_ups:
        number = turn.record.turns + 1
        others = _waiting(turn.state.get(_WAITING), number)[: _MOST_WAITING - 1]
        turn.set_state(_WAITING, [number, [turn.position, topic.name, head.key], *others])
    if topic.name in (GRUNT, NO_TOPIC):
        return
    if head.label == "g":
        key = _SAID.format(topic.name)
        turn.set_state(key, [*turn.get_state(key, ()), head.key])
    enters = head.label in ("s", "?", "u", "g", EVENT_LABEL) and not topic.is_general
    if enters and turn.get_state(CURRENT_TOPIC) != topic.name:
        turn.set_state(CURRENT_TOPIC, topic.name)


def _details(parsed: ParsedSentence, reason: str) -> dict[str, str]:
    kind = parsed.grammar.question_type
    sentence = f"a {kind.replace('yesno', 'yes-or-no')} question" if kind else "a statement"
    return {"reached as": reason, "sentence": f"{sentence}, {parsed.grammar.tense} tense"}
