"""Running a script of regular expressions."""

import re
import time
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import msgspec
import regex

from ....normalize import Sentence
from ....normalize.splitting import END_MARKS
from ...rule import Rule
from ...turn import OutOfBudget, Turn
from ..literals import literal_text
from .reflection import ENGLISH, Reflector
from .script import ElizaScript, show_swaps

PHRASE_END = re.compile(f"[{END_MARKS},;，、；､،؛፣፤၊¿¡…]")

# `regex` backtracks, and only a timeout can stop it. Ordinary patterns come nowhere near
# this limit for a whole turn, so their replies do not depend on the machine's speed.
_SECONDS_A_TURN = 0.25
_SECONDS_SPENT = "eliza seconds"
_CHECK_INTERVAL = 0.0002
_SECONDS_A_PROBE = 0.05


class ReplyFrame(msgspec.Struct):
    written: str
    # Text, and numbers of groups from 0.
    pieces: list[str | int]


class RegexRule(msgspec.Struct, dict=True):
    id: int
    pattern: str
    is_catch_all: bool
    replies: list[ReplyFrame]
    memory: ReplyFrame | None

    @cached_property
    def search(self) -> Any:
        return regex.compile(self.pattern).search


class RegexRules(msgspec.Struct):
    file: str
    # Best first.
    rules: list[RegexRule] = []
    # None for the built-in English table.
    reflect: dict[str, str] | None = None
    otherwise: list[str] = []
    otherwise_rule: int = 0


class RegexScript(ElizaScript):
    def __init__(self, stored: Any) -> None:
        self._script = script = msgspec.convert(stored, RegexRules)
        super().__init__(script.file, " ".join(script.otherwise))
        self._reflector = Reflector(ENGLISH if script.reflect is None else script.reflect)
        self._specific = [rule for rule in script.rules if not rule.is_catch_all]
        self._remembering = [rule for rule in script.rules if rule.memory]

    def answer(self, turn: Turn, sentence: Sentence, text: str, specific: bool) -> str | None:
        phrases = _phrases(text)
        if not (first := _first(turn, self._specific if specific else self._script.rules, phrases)):
            return None if specific else self._stock_reply(turn, sentence, text)
        rule, found = first
        memories = []
        for other in self._remembering:
            if other.memory and (place := _first(turn, [other], phrases)):
                memories.append(self._fill(turn, other.memory, place[1]))
                self.remember(turn, memories[-1])
        frame = self.rotate(turn, rule.pattern, rule.replies)
        groups = found.groups("")
        details = {}
        if turn.trace is not None:
            details = {
                "phrase": found.string,
                "reflected": show_swaps((g, self._reflector.reflect(g)) for g in groups),
                "reply_frame": frame.written,
                "remembered": " ".join(memories),
            }
        shown = {name: value for name, value in details.items() if value}
        turn.fire(turn.bot.brain.rule(rule.id), sentence, groups, shown)
        return self._fill(turn, frame, found)

    def _fill(self, turn: Turn, frame: ReplyFrame, found: Any) -> str:
        groups = found.groups("")
        turn.spend(sum(len(groups[p]) >> 2 for p in frame.pieces if isinstance(p, int)))
        reflect = self._reflector.reflect
        return "".join(reflect(groups[p]) if isinstance(p, int) else p for p in frame.pieces)

    def _stock_reply(self, turn: Turn, sentence: Sentence, text: str) -> str | None:
        script = self._script
        details = {"phrase": text.lower()}
        if (reply := self.recall(turn)) is not None:
            details["memory"] = reply
        elif script.otherwise:
            reply = details["reply_frame"] = self.rotate(turn, "(otherwise)", script.otherwise)
        else:
            return None
        turn.fallback = True
        if script.otherwise_rule:
            turn.fire(turn.bot.brain.rule(script.otherwise_rule), sentence, (), details)
        return reply

    def explain(self, turn: Turn, rule: Rule, text: str) -> str | None:
        phrases = _phrases(text)
        own = [each for each in self._script.rules if each.id == rule.id]
        try:
            found = _first(turn, own or self._script.rules, phrases)
        except OutOfBudget as error:
            return str(error)
        if not own:
            return f"the pattern {found[0].pattern} is found" if found else None
        return None if found else f"the pattern is found in none of the phrases {phrases}"

    def lint(self) -> Iterator[tuple[int, str]]:
        for rule in self._script.rules:
            literal = " ".join(literal_text(rule.pattern).split())
            units = dict.fromkeys(["a", "a ", "1", *literal[:5], literal + " "])
            try:
                for unit in units:
                    rule.search(unit * (60 // len(unit)) + "\n#", timeout=_SECONDS_A_PROBE)
            except (TimeoutError, MemoryError):
                yield rule.id, f"the pattern is too slow on a text that repeats {unit!r}"


def _phrases(text: str) -> list[str]:
    phrases = (" ".join(phrase.split()) for phrase in PHRASE_END.split(text.lower()))
    return list(dict.fromkeys(filter(None, phrases))) or [""]


def _first(turn: Turn, rules: list[RegexRule], phrases: list[str]) -> tuple[RegexRule, Any] | None:
    """The best rule in the first phrase that has any, and its match."""
    left = allowed = _SECONDS_A_TURN - turn.scratch.get(_SECONDS_SPENT, 0)
    # Reading CPU time is slow, so it is read only after enough wall time has passed.
    started, next_check = time.thread_time(), time.perf_counter() + _CHECK_INTERVAL
    try:
        for phrase in phrases:
            turn.spend(len(rules) * (2 + (len(phrase) >> 6)))
            for rule in rules:
                found = rule.search(phrase, timeout=left)
                if time.perf_counter() > next_check:
                    left = allowed - (time.thread_time() - started)
                    turn.scratch[_SECONDS_SPENT] = _SECONDS_A_TURN - left
                    next_check = time.perf_counter() + _CHECK_INTERVAL
                    if left <= 0:
                        raise TimeoutError
                if found:
                    return rule, found
    except (TimeoutError, MemoryError):
        where = turn.bot.brain.rule(rule.id).ref
        raise OutOfBudget(f"the pattern {rule.pattern} at {where} is too slow") from None
    return None
