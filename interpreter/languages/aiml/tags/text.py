"""Tags that reshape their content."""

import re
import unicodedata
from collections.abc import Callable

from .....normalize.spelling import spelled, word_spans
from ....markup.tags import TAG, map_text
from ....turn import reading_cost
from ..matcher import Match
from ..nodes import Attributes, Nodes
from .table import Aiml, Operation, Program, content, operation, words

_WORD_START = re.compile(r"(?<![^\s\"(“«¿¡-])[^\W\d_]")
_SENTENCE_START = re.compile(r"(?:^|[.!?]\s)\W{0,9}\w")


def _operand(attributes: Attributes, children: Nodes) -> Nodes:
    """An empty tag, such as `<person/>`, works on the wildcard."""
    return children or [("star", attributes, [])]


def _reshaping(
    change_for: Callable[[Aiml], Callable[[str], str]], reads_words: bool = False
) -> Operation:
    def build(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
        text_of, change = content(_operand(attributes, children), aiml), change_for(aiml)

        def run(match: Match) -> str:
            text = text_of(match)
            match.turn.spend(2 * reading_cost(text) if reads_words else len(text) >> 2)
            return map_text(text, change)

        return run

    return build


def _by_words(change: Callable[[str], str]) -> Operation:
    def build(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
        text_of = words(_operand(attributes, children), aiml)
        return lambda match: change(text_of(match))

    return build


def _formal(text: str) -> str:
    return _WORD_START.sub(lambda letter: letter[0].title(), text.lower())


def _sentence(text: str) -> str:
    """A capital for each sentence. The rest stays as it is, unless all of it is in capitals."""
    text = text.lower() if text.isupper() else text
    return _SENTENCE_START.sub(lambda start: start[0].upper(), text)


def _explode(text: str) -> str:
    letters: list[str] = []
    for character in text:
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] += character
        elif character.isalnum():
            letters.append(character)
    return " ".join(letters)


def _normalize(aiml: Aiml) -> Callable[[str], str]:
    def change(text: str) -> str:
        phrase = aiml.normalizer.phrase(text)
        if phrase.spans is None:
            return " ".join(phrase.text.split())
        word_spans(phrase)  # Once, rather than a search for each word.
        return " ".join(spelled(phrase, at, at + 1) for at in range(len(phrase.words)))

    return change


@operation("sentence")
def sentence(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    text_of = content(_operand(attributes, children), aiml)

    def run(match: Match) -> str:
        pieces = TAG.split(text_of(match))
        match.turn.spend(sum(map(len, pieces)) >> 3)
        first = next((at for at in range(0, len(pieces), 2) if pieces[at].strip()), 0)
        pieces[first] = _sentence(pieces[first])
        return "".join(pieces)

    return run


@operation("eval")
def eval_(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    return content(children, aiml)


def _table(name: str) -> Operation:
    return _reshaping(lambda aiml: aiml.tables.substitution(name))


for _name in ("person", "person2", "gender"):
    operation(_name, attributes="index")(_table(_name))
operation("denormalize")(_table("denormal"))
operation("normalize")(_reshaping(_normalize, reads_words=True))
operation("uppercase")(_reshaping(lambda aiml: str.upper))
operation("lowercase")(_reshaping(lambda aiml: str.lower))
operation("formal")(_reshaping(lambda aiml: _formal))
operation("explode")(_by_words(_explode))
operation("first")(_by_words(lambda text: "".join(text.split()[:1]) or "NIL"))
operation("rest")(_by_words(lambda text: " ".join(text.split()[1:]) or "NIL"))
