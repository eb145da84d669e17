"""Reading form files, finding their faults, and giving each start and each slot a rule."""

import re
import tomllib
from collections.abc import Callable, Iterator
from datetime import date, time
from typing import Any, get_args

import msgspec

from ....knowledge.sources.files import Source
from ....knowledge.sources.problems import Severity, did_you_mean
from ....normalize.words import only_text
from ...brain.builder import BrainBuilder
from .form import PLACEHOLDER, CompiledForm, Form, Phrases, Slot, SlotType
from .reading.cues import label_of
from .values import date_limit, is_before, is_of_type

_NAME = re.compile(r"[^\W\d][\w-]*")
# Any day serves to see whether a limit can be read.
_SOME_DAY = date(2000, 1, 1)
_MISSING = "is missing"
_LIMITS = {
    "number": "a number",
    "date": 'a date, such as 2026-03-02, "today" or "in 90 days"',
    "time": 'a time, such as "09:00"',
}


class _Fault(Exception):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(f"`{key}` {message}")
        # Where to point: a missing key has no line, but its table has.
        self.key = key.rpartition(".")[0] if message == _MISSING else key


def compile_forms(sources: list[Source], builder: BrainBuilder) -> None:
    forms: dict[str, CompiledForm] = {}
    starts: dict[str, str] = {}
    for source in sources:
        file = _FormFile(source, builder)
        name = source.name[: -len(".form.toml")]
        if (form := file.read()) is None:
            continue
        compiled = forms[name] = CompiledForm(form, {}, {})
        for wording in form.start:
            key = builder.normalizer.whole(wording).key
            if key not in starts:
                starts[key] = source.name
                compiled.start_rules[key] = file.add_rule("start", key, wording)
            elif starts[key] != source.name and builder.prefix_of(starts[key]) == builder.prefix_of(
                source.name
            ):
                file.report("start", f"`start`: {wording!r:.80} starts {starts[key]}, which wins")
        for slot in form.slots:
            compiled.step_rules[slot] = file.add_rule(f"slots.{slot}", f"({name}: {slot})")
        compiled.step_rules[""] = file.add_rule("confirm" if form.confirm else "done", f"({name})")
    builder.put("forms", msgspec.to_builtins(forms))


class _FormFile:
    def __init__(self, source: Source, builder: BrainBuilder) -> None:
        self._name, self._builder = source.name, builder
        self._text = builder.text(source).replace("\xa0", " ")  # As pasted from a web page.

    def add_rule(self, key: str, pattern: str, wording: str = "") -> int:
        return self._builder.add_rule("forms", self._name, self._line_of(key), pattern, wording)

    def report(self, key: str, message: str, severity: Severity = "warning") -> None:
        self._builder.report(self._name, self._line_of(key), severity, message, "form")

    def read(self) -> Form | None:
        try:
            table = _plain(tomllib.loads(self._text))
        except (ValueError, RecursionError) as error:
            place = re.search(r"at line (\d+)", str(error))
            line = int(place[1]) if place else self._text.rstrip().count("\n") + 1
            message = f"not valid TOML: {error} (the form is skipped)"
            self._builder.report(self._name, line, "error", message, "form")
            return None
        faults: list[_Fault] = []

        def attempt(step: Callable[..., Any], *arguments: Any) -> Any:
            try:
                return step(*arguments)
            except _Fault as fault:
                faults.append(fault)
                self.report(fault.key, f"{fault} (the form is skipped)", "error")

        if isinstance(table.get("start"), str):
            table["start"] = [table["start"]]
        slots = {}
        if isinstance(table.get("slots"), dict):
            slots = {name: attempt(_slot, name, each) for name, each in table["slots"].items()}
            table["slots"] = dict.fromkeys(slots, msgspec.to_builtins(Slot("text", "?")))
        form: Form | None = attempt(_form, table)
        if form is None or faults:
            return None
        form.slots = slots
        for key, message in self._doubts(form):
            self.report(key, f"`{key}` {message}")
        services = list(self._builder.settings.services)
        if form.service and form.service not in services:
            hint = did_you_mean(form.service, services)
            message = f"`service`: bot.toml has no service {form.service!r}, so the form fails"
            self.report("service", f"{message} unless the program supplies one{hint}")
        return form

    def _doubts(self, form: Form) -> Iterator[tuple[str, str]]:
        """Any predicate may stand in a prompt, but some can only be slips."""
        prompts = {key: getattr(form, key) for key in ("confirm", "done", "failed")}
        prompts |= {f"slots.{name}.ask": slot.ask for name, slot in form.slots.items()}
        for key, prompt in prompts.items():
            for name in PLACEHOLDER.findall(prompt):
                hint = did_you_mean(name, list(form.slots))
                if name not in form.slots and (hint or key == "confirm"):
                    yield key, f"shows {{{name}}}, which is not a slot{hint}"

    def _line_of(self, key: str) -> int:
        """Found by searching, because tomllib reports no positions."""
        place = 0
        for part in filter(None, key.split(".")):
            sets = rf"(?m)(?:^|[\[.{{,])[ \t\"']*({re.escape(part)})[\"' \t]*[=\].]"
            if found := re.compile(sets).search(self._text, place):
                place = found.end(1)
        return self._text.count("\n", 0, place) + 1


def _plain(value: Any) -> Any:
    """With TOML's dates and times as text, and no character that could pass for markup."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [str(each) if type(each) is int else _plain(each) for each in value]
    if isinstance(value, date | time):
        return f"{value:%H:%M}" if isinstance(value, time) else value.isoformat()
    return only_text(value).strip() if isinstance(value, str) else value


def _convert(table: Any, kind: Any, path: str) -> Any:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        message, _, place = str(error).partition(" - at `$")
        key = path + re.sub(r"\[.*|`", "", place)
    if field := re.search("(unknown|required) field `(.*)`", message):
        key = f"{key}.{field[2]}".lstrip(".")
        if field[1] == "required":
            raise _Fault(key, _MISSING)
        known = (Phrases if key.startswith("phrases.") else kind).__struct_fields__
        raise _Fault(key, f"is not a key here{did_you_mean(field[2], list(known))}")
    if message.startswith("Invalid enum"):
        raise _Fault(key, f"must be one of {', '.join(get_args(SlotType))}, not {table['type']!r}")
    is_empty = "matching regex" in message or "of length" in message
    raise _Fault(key.lstrip("."), "is empty" if is_empty else f"is wrong: {message.lower()}")


def _form(table: dict[str, Any]) -> Form:
    form: Form = _convert(table, Form, "")
    if form.locale:
        from babel import Locale, UnknownLocaleError

        try:
            form.locale = str(Locale.parse(form.locale.replace("-", "_")))
        except (ValueError, UnknownLocaleError):
            raise _Fault("locale", 'must name a language, as "de" and "pt_BR" do') from None
    return form


def _slot(name: str, table: Any) -> Slot:
    path = f"slots.{name}"
    slot: Slot = _convert(table, Slot, path)
    if not _NAME.fullmatch(name):
        raise _Fault(path, "needs a name of letters, digits and _ that starts with a letter")
    if (slot.type == "choice") != bool(slot.choices):
        fault = "is only for the type choice" if slot.choices else _MISSING
        raise _Fault(f"{path}.choices", fault)
    if len({choice.casefold() for choice in slot.choices}) < len(slot.choices):
        raise _Fault(f"{path}.choices", "lists a choice twice")
    slot.label = slot.label or label_of(name)
    slot.min, slot.max = (_limit(slot, f"{path}.{key}", table.get(key)) for key in ("min", "max"))
    least, most = str(slot.min), str(slot.max)
    are_fixed = slot.type != "date" or (least[0].isdigit() and most[0].isdigit())
    if None not in (slot.min, slot.max) and are_fixed and is_before(slot, most, least):
        raise _Fault(f"{path}.max", f"is less than `min`, {least}")
    return slot


def _limit(slot: Slot, key: str, limit: object) -> str | None:
    if limit is None:
        return None
    if slot.type not in _LIMITS:
        raise _Fault(key, f"is only for the types {', '.join(_LIMITS)}")
    written = str(limit)
    if slot.type == "time" and re.fullmatch("([01]?[0-9]|2[0-3]):[0-5][0-9]", written):
        return written.zfill(5)
    if slot.type == "date" and date_limit(written, _SOME_DAY):
        return written
    if slot.type == "number" and is_of_type(Slot("number", "?", decimals=True), written):
        return written
    raise _Fault(key, f"must be {_LIMITS[slot.type]}, not {limit!r:.60}")
