"""AIML's template tags. Importing a module enters its tags in the table."""

from . import choices, dates, facts, history, lessons, memory, outside, queries, reductions, text  # noqa: F401
from .table import TAGS

__all__ = ["TAGS"]
