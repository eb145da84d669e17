"""Text in, sentences of words out. Pure functions."""

from .normalizer import Normalizer
from .sentence import Sentence

__all__ = ["Normalizer", "Sentence"]
