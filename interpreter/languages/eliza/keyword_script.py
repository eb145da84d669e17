"""Running a script in Weizenbaum's notation as the 1966 program did."""

from collections import deque
from typing import Any

import msgspec

from ....normalize import Sentence
from ...rule import Rule
from ...turn import Turn
from .decomposition import Decomposition, memory_rule_for
from .keywords import NONE, KeywordRules, Reassembly, Transformation
from .script import ElizaScript, show_swaps

_PUNCTUATION = str.maketrans(
    dict.fromkeys(".?!。？！।॥؟", " . ")
    | dict.fromkeys(",:;–—、，；،", " , ")
    | dict.fromkeys('"“”„«»', " ")
)
_DELIMITERS = (",", ".", "BUT")
# The program's own replies, one for each value of its counter LIMIT.
_NO_MATCH = ("PLEASE CONTINUE", "HMMM", "GO ON , PLEASE", "I SEE")
_STEPS_PER_KEYWORD = 8


class KeywordScript(ElizaScript):
    def __init__(self, stored: Any) -> None:
        self._script = script = msgspec.convert(stored, KeywordRules)
        stock = [r.written for t in script.transformations.get(NONE, ()) for r in t.reassemblies]
        super().__init__(script.file, " ".join(stock))
        self._decompositions: dict[str, Decomposition] = {}

    def answer(self, turn: Turn, sentence: Sentence, text: str, specific: bool) -> str | None:
        clause, stack, swaps = self._scan(text)
        if specific and not stack:
            return None
        checkpoint = turn.checkpoint() if specific else None
        limit = self.rotate(turn, "limit", (2, 3, 4, 1))
        if not stack and limit == 4 and (memory := self.recall(turn)) is not None:
            if self._script.memories:
                rule = turn.bot.brain.rule(self._script.memories[0].rule)
                turn.fire(rule, sentence, (), {"phrase": clause.strip(), "memory": memory})
            turn.fallback = True
            return memory
        answer = self._transform(turn, sentence, clause, stack, swaps, specific)
        if isinstance(answer, str):
            return answer
        if checkpoint is not None:
            turn.undo(checkpoint)
            return None
        turn.fallback = True
        return _NO_MATCH[limit - 1]

    def _scan(self, text: str) -> tuple[str, deque[str], list[tuple[str, str]]]:
        """The first clause with a keyword, substituted; its keywords; and what was substituted."""
        ranks, substitutes = self._script.ranks, self._script.substitutes
        words: list[str] = []
        stack: deque[str] = deque()
        swaps: list[tuple[str, str]] = []
        highest = 0
        for word in text.upper().translate(_PUNCTUATION).split():
            if word in _DELIMITERS:
                if stack:
                    break
                words, swaps = [], []
                continue
            if word in ranks:
                if ranks[word] > highest:
                    highest = ranks[word]
                    stack.appendleft(word)
                else:
                    stack.append(word)
            if word in substitutes:
                swaps.append((word, substitutes[word]))
            words.append(substitutes.get(word, word))
        return " ".join([*words, ""]), stack, swaps

    def _transform(
        self,
        turn: Turn,
        sentence: Sentence,
        clause: str,
        stack: deque[str],
        swaps: list[tuple[str, str]],
        specific: bool,
    ) -> str | None:
        """Follow keywords until one replies. None if no decomposition matches."""
        while stack or not specific:
            turn.spend(_STEPS_PER_KEYWORD)
            keyword = stack.popleft() if stack else NONE
            memory = self._memorize(turn, clause) if keyword == self._script.memory_keyword else ""
            for transformation in self._script.transformations.get(keyword, ()):
                if (parts := self._parts(turn, transformation, clause)) is not None:
                    break
            else:
                return None
            counter = f"{keyword} {transformation.written}"
            reassembly = self.rotate(turn, counter, transformation.reassemblies)
            rule = turn.bot.brain.rule(transformation.rule)
            if turn.trace is None:
                turn.fire(rule, sentence)
            else:
                details = {
                    "phrase": clause.strip(),
                    "keyword": keyword,
                    "reflected": show_swaps(swaps),
                    "reply_frame": reassembly.written,
                    "remembered": memory,
                }
                shown = {name: value for name, value in details.items() if value}
                turn.fire(rule, sentence, [part.strip() for part in parts], shown)
                swaps = []
            if reassembly.words is not None:
                clause = _reassemble(turn, reassembly, parts)
                if not reassembly.link:
                    return clause.strip()
            if reassembly.link:
                stack.appendleft(reassembly.link)
        return None

    def _parts(self, turn: Turn, pattern: Transformation, clause: str) -> tuple[str, ...] | None:
        decomposition = self._decompositions.get(pattern.written)
        if decomposition is None:
            decomposition = self._decompositions[pattern.written] = Decomposition(pattern.terms)
        return decomposition.parts(turn, clause)

    def _memorize(self, turn: Turn, clause: str) -> str:
        rule = self._script.memories[memory_rule_for(clause.rstrip().rpartition(" ")[2])]
        if (parts := self._parts(turn, rule, clause)) is None:
            return ""
        memory = _reassemble(turn, rule.reassemblies[0], parts).strip()
        self.remember(turn, memory)
        return memory

    def explain(self, turn: Turn, rule: Rule, text: str) -> str | None:
        clause, stack, _ = self._scan(text)
        keyword = rule.pattern.partition(" ")[0]
        transformations = self._script.transformations
        own = next((t for t in transformations.get(keyword, ()) if t.rule == rule.id), None)
        if own is None or keyword == NONE:
            return f"the input has the keyword {stack[0]}" if stack else None
        reached = list(dict.fromkeys(stack))
        for known in reached:
            links = (r.link for t in transformations.get(known, ()) for r in t.reassemblies)
            reached += [link for link in dict.fromkeys(links) if link not in reached]
        if keyword not in reached:
            return f"the clause {clause.strip()!r} has no keyword that leads to {keyword}"
        if self._parts(turn, own, clause) is None:
            return f"the clause {clause.strip()!r} does not fit {own.written}"
        return None


def _reassemble(turn: Turn, reassembly: Reassembly, parts: tuple[str, ...]) -> str:
    words = reassembly.words or ()
    pieces = [parts[word - 1] if isinstance(word, int) else word + " " for word in words]
    turn.spend(len(pieces) + (sum(map(len, pieces)) >> 3) >> 2)
    return "".join(pieces)
