"""Processes and sockets: the supervisor, HTTP, AITP, the pump loops and the chat page."""

from .. import interpreter  # noqa: F401 - its native modules must be the first to load
