"""A client for AITP, plain and async. See docs/integrations.md."""

from ..shared.messages import Answer, BotInfo
from .asynchronous import AitpError, AsyncClient
from .blocking import Client
from .node import parse_address

__all__ = ["AitpError", "Answer", "AsyncClient", "BotInfo", "Client", "parse_address"]
