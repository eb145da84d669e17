"""The operations that AIML templates may use. Importing a module enters its tags in the table."""

from . import choices, dates, facts, history, lessons, memory, outside, reductions, text

__all__ = [
    "choices",
    "dates",
    "facts",
    "history",
    "lessons",
    "memory",
    "outside",
    "reductions",
    "text",
]
