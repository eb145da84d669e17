"""The operations that AIML templates may use. Importing a module enters its tags in the table."""

from . import choices, dates, facts, history, lessons, memory, outside, reductions, text
from .history import captures
from .table import compile_nodes

__all__ = [
    "captures",
    "choices",
    "compile_nodes",
    "dates",
    "facts",
    "history",
    "lessons",
    "memory",
    "outside",
    "reductions",
    "text",
]
