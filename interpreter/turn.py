"""One turn in progress: the draft of the record, the budget, random choices, and recursion."""

import re
import string
import time
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any, Final, Literal, TypeVar
from zlib import crc32

import msgspec

from ..knowledge.clients.records import ClientRecord, LearnedRule, merge_learned
from ..logs.record import FormEvent
from ..normalize import Sentence
from ..normalize.words import UNSPACED, only_text, tidy
from .context import BotContext
from .markup.rendering import plain
from .markup.tags import OPEN, collapse
from .outside import Call, NeedsAnswer, Result
from .reply import TraceStep
from .request import TurnRequest
from .rule import Rule

Option = TypeVar("Option")
# One way to answer a sentence. None passes it on to the next.
Stage = Callable[["Turn", Sentence], str | None]
# Sentences that reduce to one another without end, each with the rule that it fires.
Circle = list[tuple[Sentence, Rule]]

# What matching a short sentence and starting its template costs.
_STEPS_PER_SENTENCE: Final = 10
# Few sound turns go this deep, so looking for a cycle from here on costs the others nothing.
_SUSPICIOUS_DEPTH: Final = 8
_MOST_CIRCLES: Final = 8
# A runaway fires thousands of rules. The log and the trace keep this many.
RUNAWAY_RULES_KEPT: Final = 50
# The predicate that says why the last call failed. It lasts until the turn ends.
SERVICE_ERROR: Final = "service_error"
_SHORT_TEXT: Final = 40
_PLAIN: Final = (string.ascii_letters + string.digits + " ").encode()
# Each of these may be a word of its own, or the end of a sentence.
_COSTLY_CHARACTER: Final = re.compile(rf"[^\w ]|[{UNSPACED}\ufb50-\ufdff]")


def reading_cost(text: str) -> int:
    """The steps that finding a text's words takes."""
    size = len(text)
    if size <= _SHORT_TEXT:
        return size >> 1
    if text.isascii():
        return (size >> 1) + 5 * len(text.encode().translate(None, _PLAIN))
    return size + 5 * len(_COSTLY_CHARACTER.findall(text))


def _identity(circle: Circle) -> set[tuple[str, int, str]]:
    return {(sentence.key, rule.id, rule.pattern) for sentence, rule in circle}


class OutOfBudget(Exception):
    """The turn has passed a limit, which the message names. Nothing that it did is kept."""


class Stages:
    """Who is offered a sentence, in order."""

    def __init__(self, message: list[Stage], specific: list[Stage], later: list[Stage]) -> None:
        # The rules that take several sentences at once.
        self.message = message
        # Each language's specific rules.
        self.specific = specific
        # Whatever stands between those and the catch-alls, then each language's catch-alls.
        self.later = later


class Turn:
    # Every turn starts with these.
    fallback: bool = False
    # A reduction found no rule.
    dead_end: bool = False
    has_taken_message: bool = False
    confidence: float | None = None
    suggestions: tuple[str, ...] = ()
    form_events: tuple[FormEvent, ...] = ()
    # Which of `sentences` is being answered.
    position: int = 0
    depth: int = 0
    deepest: int = 0
    open_tags: int = 0
    draws: int = 0
    calls: int = 0
    # How often the draft has changed.
    writes: int = 0
    # The last sentence of the last reply, once a language has needed it.
    that: Sentence | None = None
    # The values stored in this turn that came from a catch-all, or from no rule.
    kept_fallbacks: set[str] | None = None
    # The deepest reductions under way, each with the state of the turn as it began, and where in
    # `fired` its rule is.
    pending: dict[tuple[str, str, int], tuple[Sentence, int]] | None = None
    # Those that earlier runs of this turn met, which a language may go round; and this run's.
    circles: tuple[Circle, ...] = ()
    circle: Circle | None = None

    def __init__(
        self,
        bot: BotContext,
        stages: Stages,
        record: ClientRecord,
        request: TurnRequest,
        sentences: list[Sentence],
    ) -> None:
        self.bot = bot
        self._stages = stages
        self.request = request
        self.client = request.client
        self.text = request.text if request.text.isprintable() else tidy(request.text)
        self.sentences = sentences
        self.now = time.time() if request.now is None else request.now
        # None unless a trace was asked for.
        self.trace: list[TraceStep] | None = [] if request.trace else None
        # What is left of the budget.
        self.steps = bot.limits.steps
        # Never changed. The three tables after it are the draft, which is laid over it.
        self.record = record
        self.predicates: dict[str, str | None] = {}
        self.state: dict[str, Any] = {}
        self.learned: list[LearnedRule] = []
        self.actions: list[dict[str, Any]] = []
        self.fired: list[Rule] = []
        self.notes: list[str] = []
        # Whatever a language wants to keep until the turn ends, under its name.
        self.scratch: dict[str, Any] = {}

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfBudget(f"more than {self.bot.limits.steps} steps")

    def get(self, name: str, with_default: bool = True) -> str | None:
        """A predicate, else the bot's default for it, else None."""
        value = self.predicates.get(name)
        if value is None and name not in self.predicates:
            value = self.record.predicates.get(name)
        return self.bot.brain.defaults.get(name) if value is None and with_default else value

    def set(self, name: str, value: str) -> None:
        self.writes += 1
        self.predicates[name] = value if value.isascii() else plain(value)

    def unset(self, name: str) -> None:
        self.update({name: None})

    def update(self, predicates: dict[str, str | None]) -> None:
        """The values must hold no markup."""
        self.writes += 1
        self.predicates.update(predicates)

    def all_predicates(self) -> dict[str, str]:
        names = {**self.bot.brain.defaults, **self.record.predicates, **self.predicates}
        return {name: value for name in names if (value := self.get(name)) is not None}

    def local_time(self) -> datetime:
        return datetime.fromtimestamp(self.now, UTC).astimezone(self.bot.zone)

    def take_message(self) -> str:
        """All that the client typed. Its later sentences then get no answers of their own."""
        self.has_taken_message = True
        return only_text(self.request.text).strip()

    def get_state(self, key: str, default: Any = None) -> Any:
        """A counter or queue. It may be the record's own: do not change it in place."""
        value = self.state[key] if key in self.state else self.record.state.get(key)
        return default if value is None else value

    def set_state(self, key: str, value: Any) -> None:
        """`value` must come back from JSON as it went in. None removes the key."""
        self.writes += 1
        self.state[key] = value

    def choose(self, options: Sequence[Option]) -> Option:
        self.draws += 1
        source = f"{self.bot.seed} {self.record.turns} {self.draws} {self.client}"
        # A checksum alone is too regular. Multiplying stirs its bits.
        mixed = crc32(source.encode("utf-8", "replace")) * 0x9E3779B97F4A7C15 >> 32
        return options[(mixed & 0xFFFFFFFF) * len(options) >> 32]

    def fire(
        self,
        rule: Rule,
        sentence: Sentence,
        captures: Sequence[str] = (),
        details: dict[str, str] | None = None,
    ) -> None:
        """Record that a rule answers. Only a trace reads `captures` and `details`."""
        self.fired.append(rule)
        if rule.fallback:
            self.fallback = True
        if self.trace is not None:
            step = TraceStep(
                input=sentence.normalized,
                pattern=rule.pattern,
                that=rule.that,
                topic=rule.topic,
                file=rule.file,
                line=rule.line,
                language=rule.language,
                depth=self.depth,
                captures=list(captures),
                details=details or {},
            )
            self.trace.append(step)

    def start_sentence(self, position: int) -> Sentence:
        if position != self.position:
            self.position = position
            self.spend(20)
        self.dead_end = False
        return self.sentences[position]

    def settle(self, answer: str | None) -> str:
        """The response to one of the client's own sentences."""
        if answer is None or (self.dead_end and not answer.strip()):
            self.fallback = True
        response = collapse(self.bot.settings.no_match_reply if answer is None else answer)
        if response in self.bot.settings.fallbacks.replies:
            self.fallback = True
        return response

    def answer_message(self, text: str) -> str | None:
        if not self._stages.message:
            return None
        return self._first_answer(self._stages.message, self.bot.normalizer.whole(text))

    def answer(self, sentence: Sentence) -> str | None:
        answer = self.answer_specific(sentence)
        return self._first_answer(self._stages.later, sentence) if answer is None else answer

    def answer_specific(self, sentence: Sentence) -> str | None:
        """A later stage fires the rule that it has chosen by passing that rule's example here."""
        return self._first_answer(self._stages.specific, sentence)

    def _first_answer(self, stages: list[Stage], sentence: Sentence) -> str | None:
        for stage in stages:
            if (answer := stage(self, sentence)) is not None:
                return answer
        return None

    def reduce(self, text: str) -> str:
        """The whole bot's answer to a text: `srai`, `sr()` and `^respond`."""
        self.steps -= reading_cost(text)
        if self.steps < 0:
            self.spend(0)
        sentences = self.bot.normalizer.sentences(text if text.isascii() else plain(text))
        if len(sentences) == 1:
            return self.reduce_sentence(sentences[0])
        if self._stages.message:
            whole = self.bot.normalizer.whole(plain(text))
            if answer := self._deeper(whole, self._stages.message):
                return answer
        return " ".join(filter(None, [self.reduce_sentence(sentence) for sentence in sentences]))

    def reduce_sentence(self, sentence: Sentence) -> str:
        answer = self._deeper(sentence, None) if sentence.text else ""
        if answer is None:
            self.dead_end = True
            return ""
        return answer.strip()

    def _deeper(self, sentence: Sentence, stages: list[Stage] | None) -> str | None:
        """Answer one reduction further down, by these stages or else the usual ones."""
        self.steps -= _STEPS_PER_SENTENCE
        if self.steps < 0:
            self.spend(0)
        self.depth = depth = self.depth + 1
        if depth > self.deepest:
            self.deepest = depth
            if depth > self.bot.limits.recursion_depth:
                self._find_circle(sentence)
                raise OutOfBudget(f"more than {self.bot.limits.recursion_depth} reductions deep")
        try:
            if stages is not None:
                return self._first_answer(stages, sentence)
            if depth < _SUSPICIOUS_DEPTH:
                return self.answer(sentence)
            return self._answer_unless_circling(sentence)
        finally:
            self.depth = depth - 1

    def _answer_unless_circling(self, sentence: Sentence) -> str | None:
        """A sentence that reduces to itself with nothing changed would do so for ever."""
        if self.pending is None:
            self.pending = {}
        key = sentence.text, sentence.mark, self.writes + self.draws + self.calls
        if key in self.pending:
            self._find_circle(sentence)
            raise OutOfBudget("a reduction without end")
        self.pending[key] = sentence, len(self.fired)
        try:
            return self.answer(sentence)
        finally:
            del self.pending[key]

    def call_service(self, name: str, text: str, own: Collection[str] = ()) -> str | None:
        """As `ask`. What the service stores becomes predicates.

        The names in `own` stand for predicates, even one such as "message".
        """
        if name in self.bot.functions:
            fields = self.all_predicates()
        else:
            service, fields = self.bot.settings.services.get(name), {}
            for placeholder in service.placeholders() if service else []:
                is_own = placeholder in own
                value = self.get(placeholder) if is_own else self._placeholder(placeholder, text)
                if value is not None:
                    fields[placeholder] = value
        self.spend(len(fields))
        return self.ask("service", name, (text,), tuple(fields.items()))

    def _placeholder(self, name: str, text: str) -> str | None:
        if name == "message":
            return self.take_message()
        if name == "transcript":
            lines = [
                f"{speaker}: {tidy(said)}"
                for exchange in [*self.record.history, (self.text, "")]
                for speaker, said in zip(("Visitor", self.bot.name), exchange, strict=True)
                if said
            ]
            return "\n".join(lines)
        return text if name == "input" else self.get(name)

    def _find_circle(self, sentence: Sentence) -> None:
        """The reductions since this sentence was last reduced, from the rule first reached."""
        under_way = [each for each in (self.pending or {}).values() if each[1] < len(self.fired)]
        # A runaway's sentences are long, and making a key of each would be slow.
        alike = [at for at, each in enumerate(under_way) if each[0].words == sentence.words]
        if starts := [at for at in alike if under_way[at][0].key == sentence.key]:
            circle = [(said, self.fired[at]) for said, at in under_way[starts[-1] :]]
            self.circle = sorted(circle, key=lambda step: self.fired.index(step[1]))

    def met_new_circle(self) -> bool:
        """Whether running the turn again, knowing of its circle, might end otherwise."""
        if self.circle is None or len(self.circles) >= _MOST_CIRCLES:
            return False
        return _identity(self.circle) not in [_identity(circle) for circle in self.circles]

    def follow(self, earlier: "Turn") -> None:
        """Take over from a run that met a circle."""
        self.circles = (*earlier.circles, earlier.circle or [])
        self.steps = earlier.steps

    def ask(
        self,
        kind: Literal["service", "bot", "command"],
        target: str,
        words: tuple[str, ...],
        fields: tuple[tuple[str, str], ...] = (),
    ) -> str | None:
        """An outside answer, or None with the reason in SERVICE_ERROR. May stop the turn."""
        if refusal := self._refusal(kind, target):
            verb, result = "refused", Result(error=refusal)
        else:
            self.calls += 1
            call, answers = (
                Call(kind, target, words, self.calls, fields),
                self.request.answers or {},
            )
            if call not in answers:
                raise NeedsAnswer(call)
            verb, result = "failed", answers[call]
        self.predicates[SERVICE_ERROR] = only_text(result.error) or None
        if result.error:
            self.note(f"{kind} {target!r:.80} {verb}: {result.error:.200}")
            return None
        self.note(f"{kind} {target!r:.80} answered: {list(words)!r:.200}")
        self.update(result.predicates)
        return only_text(result.text).strip()

    def _refusal(self, kind: str, target: str) -> str:
        bot = self.bot
        allowed = {"service": bot.functions, "bot": bot.peers}.get(kind, bot.commands)
        is_allowed = target in allowed or (kind == "service" and target in bot.settings.services)
        if self.request.answers is None or not is_allowed:
            return "it is not among those allowed"
        if self.calls >= bot.limits.outside_calls:
            return f"more than {bot.limits.outside_calls} calls a turn"
        return "the turn is retold" if self.request.retold else ""

    def learn(self, rule: LearnedRule, *, offer_to_all: bool = False) -> None:
        """Teach this client's bot at once, and perhaps offer the rule to every client."""
        self.spend(100 + len(self.learned))
        self.writes += 1
        if offer_to_all and self.bot.settings.learning != "off" and not self.request.retold:
            origin = (self.bot.name, self.client, self.record.turns, self.now, rule)
            lesson = blake2b(repr(origin).encode(), digest_size=6).hexdigest()
            rule = msgspec.structs.replace(rule, lesson=lesson)
        self.learned = merge_learned(self.learned, [rule])

    def gossip(self, text: str) -> None:
        """Offer a remark to every client. The 1998 language's `search()` finds it."""
        if text := plain(text) if OPEN in text else text.strip():
            self.learn(LearnedRule("gossip", text, text, text), offer_to_all=True)

    def own_rules(self) -> list[LearnedRule]:
        """What this client has taught, oldest first. It outranks `bot.shared`."""
        rules = merge_learned(self.record.learned, self.learned)
        return [rule for rule in rules if rule.lesson not in self.bot.dropped]

    def note(self, text: str) -> None:
        """Add a remark to the turn's line in the dialog log."""
        if len(self.notes) < 20:
            self.notes.append(text)

    def describe_runaway(self, error: OutOfBudget | RecursionError) -> str:
        limit = "templates nested too deeply" if isinstance(error, RecursionError) else error
        latest = [f"{rule.pattern} ({rule.ref})" for rule in self.fired[-RUNAWAY_RULES_KEPT:]]
        if not latest:
            return f"out of budget ({limit})"
        if latest[-1] not in latest[:-1]:
            return f"out of budget ({limit}) in {latest[-1]}"
        length = latest[-2::-1].index(latest[-1]) + 1
        return f"out of budget ({limit}) in the cycle {' -> '.join(latest[-length - 1 :])}"

    def checkpoint(self) -> tuple[Any, ...]:
        """For `undo`, when a rule may turn out not to have matched."""
        self.spend(2 + (len(self.predicates) + len(self.state)) // 16)
        rest = self.learned, self.fallback, self.form_events, len(self.actions), len(self.fired)
        return self.predicates.copy(), self.state.copy(), *rest

    def undo(self, checkpoint: tuple[Any, ...]) -> None:
        predicates, state, self.learned, self.fallback, self.form_events, actions, fired = (
            checkpoint
        )
        self.predicates, self.state = predicates.copy(), state.copy()
        del self.actions[actions:], self.fired[fired:]
        if self.trace is not None:
            del self.trace[fired:]
