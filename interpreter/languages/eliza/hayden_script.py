"""Running a script in Charles Hayden's notation as his Java program does."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from ....normalize import Sentence
from ....normalize.splitting import END_MARKS
from ...rule import Rule
from ...turn import Turn
from .decomposition import Decomposition
from .keywords import Term
from .reflection import Reflector
from .script import ElizaScript, show_swaps

NONE = "xnone"
PART = re.compile(r"\(\s*([0-9]{1,4})\s*\)")

_PHRASE_END = re.compile(f"[{END_MARKS},，、،]")
_SIGNS = str.maketrans(dict.fromkeys('@#$%^&*()_-+=~`{[}]|:;<>\\"“”', " "))
_STEPS_PER_KEY = 8


class Decomp(msgspec.Struct):
    rule: int
    written: str
    terms: list[Term]
    # The places of the terms that a reply can number: each `*` and `@synonym`.
    numbered: list[int]
    # Its reply is remembered instead of said.
    is_memory: bool
    replies: list[str]


class HaydenRules(msgspec.Struct):
    file: str
    pre: dict[str, str] = {}
    post: dict[str, str] = {}
    ranks: dict[str, int] = {}
    decomps: dict[str, list[Decomp]] = {}
    # The rule for each phrase that ends the conversation.
    quits: dict[str, int] = {}
    final: str = "Goodbye."


def words_of(text: str) -> list[str]:
    return text.lower().translate(_SIGNS).split()


def link_of(reply: str) -> str | None:
    words = reply.lower().split()
    return words[1] if len(words) == 2 and words[0] == "goto" else None


class HaydenScript(ElizaScript):
    def __init__(self, stored: Any) -> None:
        self._script = script = msgspec.convert(stored, HaydenRules)
        stock = [reply for decomp in script.decomps.get(NONE, ()) for reply in decomp.replies]
        super().__init__(script.file, " ".join(stock))
        self._pre, self._post = Reflector(script.pre), Reflector(script.post)
        self._decompositions: dict[int, Decomposition] = {}

    def answer(self, turn: Turn, sentence: Sentence, text: str, specific: bool) -> str | None:
        script = self._script
        checkpoint = turn.checkpoint() if specific else None
        words: list[str] = []
        for words in self._phrases(turn, text):
            if rule := script.quits.get(" ".join(words)):
                turn.fire(turn.bot.brain.rule(rule), sentence)
                return script.final
            keys = [word for word in dict.fromkeys(words) if word in script.ranks]
            for key in sorted(keys, key=script.ranks.__getitem__, reverse=True):
                if (reply := self._follow(turn, sentence, key, words)) is not None:
                    return reply
        if checkpoint is not None:
            turn.undo(checkpoint)
            return None
        if (reply := self.recall(turn)) is None:
            reply = self._follow(turn, sentence, NONE, words)
        elif stock := script.decomps.get(NONE):
            turn.fire(turn.bot.brain.rule(stock[0].rule), sentence, (), {"memory": reply})
        turn.fallback |= reply is not None
        return reply

    def _phrases(self, turn: Turn, text: str) -> Iterator[list[str]]:
        for phrase in _PHRASE_END.split(text):
            if words := self._pre.reflect(" ".join(words_of(phrase))).split():
                turn.spend(5 + len(words))
                yield words

    def _follow(self, turn: Turn, sentence: Sentence, key: str, words: list[str]) -> str | None:
        """The reply of a key's first decomposition that gives one, perhaps through `goto`."""
        decomps = iter(self._script.decomps.get(key, ()))
        while decomp := next(decomps, None):
            if (parts := self._parts(turn, decomp, words)) is None:
                continue
            turn.spend(_STEPS_PER_KEY)
            frame = self.rotate(turn, f"{key} {decomp.written}", decomp.replies)
            link = link_of(frame)
            reply = "" if link else self._fill(turn, frame, parts)
            details = {}
            if turn.trace is not None:
                swaps = ((part, self._post.reflect(part)) for part in parts if part)
                details = {
                    "phrase": " ".join(words),
                    "keyword": key,
                    "reflected": show_swaps(swaps),
                    "reply_frame": frame,
                    "remembered": reply if decomp.is_memory else "",
                }
            shown = {name: value for name, value in details.items() if value}
            turn.fire(turn.bot.brain.rule(decomp.rule), sentence, parts, shown)
            if link:
                key, decomps = link, iter(self._script.decomps.get(link, ()))
            elif decomp.is_memory:
                self.remember(turn, reply)
            else:
                return reply
        return None

    def _parts(self, turn: Turn, decomp: Decomp, words: list[str]) -> list[str] | None:
        if decomp.rule not in self._decompositions:
            self._decompositions[decomp.rule] = Decomposition(decomp.terms)
        parts = self._decompositions[decomp.rule].parts(turn, " ".join([*words, ""]))
        return None if parts is None else [parts[at].strip() for at in decomp.numbered]

    def _fill(self, turn: Turn, frame: str, parts: list[str]) -> str:
        def part(number: re.Match[str]) -> str:
            text = parts[int(number[1]) - 1]
            turn.spend(len(text) >> 2)
            return self._post.reflect(text)

        return PART.sub(part, frame)

    def explain(self, turn: Turn, rule: Rule, text: str) -> str | None:
        phrases = list(self._phrases(turn, text)) or [[]]
        decomps = (decomp for listed in self._script.decomps.values() for decomp in listed)
        if (own := next((decomp for decomp in decomps if decomp.rule == rule.id), None)) is None:
            fits = any(self._script.quits.get(" ".join(words)) == rule.id for words in phrases)
        else:
            fits = any(self._parts(turn, own, words) is not None for words in phrases)
        return None if fits else f"no phrase of the input fits {rule.pattern}"
