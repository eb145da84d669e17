"""A test's conversation with a bot, in which stubs stand in for the services."""

from collections.abc import Iterator

from ...interpreter.engine import Engine
from ...interpreter.outcome import Outcome
from ...interpreter.outside import Call, NeedsAnswer, Result
from ...interpreter.request import TurnRequest
from ...knowledge.clients.records import ClientRecord
from ...knowledge.errors import DinahError
from .script import ExpectedTurn, one_line


class Conversation:
    def __init__(self, engine: Engine, client: str) -> None:
        self._engine = engine
        self._client = client
        self._stubs: dict[str, Result] = {}
        self.record = ClientRecord()
        # Those of the last turn.
        self.calls: dict[Call, Result] = {}

    def run(self, step: ExpectedTurn) -> Outcome:
        """The turn is not in the record until it is kept. Raises DinahError."""
        engine = self._engine
        if step.given:
            self.keep(engine.run(self.record, TurnRequest("", predicates=step.given, event="")))
        self._add_stubs(step.stubs)
        self.calls = {}
        request = TurnRequest(
            step.text, self._client, step.time, answers=self.calls, trace=True, event=step.event
        )
        functions = engine.functions
        # What bot.toml does not describe is a Python function.
        engine.functions = self._stubs.keys() - engine.settings.services.keys()
        try:
            while True:
                try:
                    return engine.run(self.record, request)
                except NeedsAnswer as need:
                    self.calls[need.call] = self._answer(need.call)
        finally:
            engine.functions = functions

    def keep(self, outcome: Outcome) -> None:
        if outcome.change:
            self.record.apply(outcome.change)

    def unmet(self, step: ExpectedTurn, outcome: Outcome) -> Iterator[str]:
        """Of what the step expects of events, calls and predicates."""
        if step.event and not outcome.rules and "" not in step.replies:
            yield f"no rule takes the event {step.event}"
        for service, wanted in step.sent.items():
            sent = [_fields(call) for call in self.calls if call.target == service]
            if not sent:
                yield f"expected a call to {service}"
            elif all(_difference(wanted, fields) for fields in sent):
                yield f"in the call to {service}, expected {_difference(wanted, sent[0])}"
        if step.calls not in (None, len(self.calls)):
            yield f"expected {step.calls} calls, not {len(self.calls)}"
        changed = outcome.change.predicates if outcome.change else {}
        own = {k: v for k, v in {**self.record.predicates, **changed}.items() if v is not None}
        if difference := _difference(step.predicates, self._engine.brain.defaults | own):
            yield f"expected the predicate {difference}"

    def _add_stubs(self, stubs: dict[str, Result]) -> None:
        for name, stub in stubs.items():
            service = self._engine.settings.services.get(name)
            if service and (extra := sorted(stub.predicates.keys() - service.store.keys())):
                raise DinahError(f"the stub stores {extra[0]}, which the service {name} does not")
        self._stubs |= stubs

    def _answer(self, call: Call) -> Result:
        service = self._engine.settings.services.get(call.target)
        for name in service.placeholders() if service else []:
            if name not in _fields(call):
                return Result(error=f"the placeholder {{{name}}} is unknown")
        return self._stubs.get(call.target, Result(error="the test has no stub for it"))


def _fields(call: Call) -> dict[str, str]:
    return dict(call.fields) | {"input": " ".join(call.arguments)}


def _difference(wanted: dict[str, str | None], actual: dict[str, str]) -> str:
    for name, value in wanted.items():
        expected, found = one_line(value or ""), one_line(actual.get(name, ""))
        if expected != found:
            return f'{name} to be "{expected}", not "{found:.200}"'
    return ""
