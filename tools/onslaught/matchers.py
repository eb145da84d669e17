"""Matchers like the bot's own, over other examples: the log's inputs, or every rule's words."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np

from ...interpreter.engine import Engine
from ...interpreter.meaning.cache import usable_encoder
from ...interpreter.meaning.encoder import Encoder, Vectors
from ...interpreter.meaning.examples import Example
from ...interpreter.meaning.matcher import Matcher, embed
from ...interpreter.meaning.spelling import Spelling
from .workers import usable_cores

# Encoding takes 3 ms a text.
_WORTH_ENCODING = 3_000
_MOST_THREADS = 8


class _Remembering(Encoder):
    """The same texts are grouped, judged in several rounds, and made into examples."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.vectors: dict[str, Vectors] = {}

    def encode(self, text: str) -> Vectors:
        if text not in self.vectors:
            self.vectors[text] = self._encoder.encode(text)
        return self.vectors[text]

    def knows(self, word: str) -> bool:
        return self._encoder.knows(word)


_remembering = cache(_Remembering)


def _is_large(engine: Engine) -> bool:
    return engine.meaning is None and engine.brain.rule_count > _WORTH_ENCODING


def encoder_for(engine: Engine, texts: int = 0) -> _Remembering | None:
    """None if this many texts are to be compared by spelling alone."""
    if _is_large(engine) or texts > _WORTH_ENCODING:
        return None
    encoder = usable_encoder(engine.settings.meaning.model)
    return _remembering(encoder) if encoder else None


def own_examples(engine: Engine) -> list[Example]:
    """Those of the bot's own matcher, whose vectors are then not computed again."""
    if _is_large(engine):
        return []
    own = engine.matcher()
    if encoder := encoder_for(engine):
        encoder.vectors.update(zip((each.text for each in own.examples), own.vectors, strict=True))
    return own.examples


def encode_all(texts: list[str], encoder: Encoder | None) -> Vectors:
    if encoder is None:
        return np.zeros((len(texts), 0), np.float32)
    with ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS)) as threads:
        return np.array(list(threads.map(partial(embed, encoder), texts)))


def matcher_of(
    examples: list[Example], encoder: Encoder | None, bar: float | None = None
) -> Matcher:
    texts = [example.text for example in examples]
    return Matcher(examples, Spelling.of(texts), encode_all(texts, encoder), encoder, bar)


def index_of(texts: Iterable[str], encoder: Encoder | None) -> Matcher:
    """Only for likeness, which needs no entries and no calibration."""
    return matcher_of([Example(0, text) for text in texts], encoder, bar=1)


def method_of(encoder: Encoder | None) -> str:
    return "meaning" if encoder else "spelling"
