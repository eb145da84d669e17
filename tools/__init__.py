"""The command line, and what a person runs."""

from .. import interpreter  # noqa: F401 - its native modules must be the first to load
