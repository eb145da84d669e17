"""Text in, sentences of words out. Pure functions."""

from . import native

native.activate()

from .normalizer import Normalizer  # noqa: E402
from .sentence import Sentence  # noqa: E402

__all__ = ["Normalizer", "Sentence"]
