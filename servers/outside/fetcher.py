"""Making a call, whatever its kind."""

import http.client
import logging
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ...interpreter.outside import Call, Result
from ...knowledge.sources.services import Service
from .commands import run_command
from .values import Values
from .web import call_web

COMMAND_SECONDS = 5.0

log = logging.getLogger("dinah.outside")


@dataclass
class Fetcher:
    # The program behind each command, and what runs each Python function.
    commands: Mapping[str, str] = field(default_factory=dict)
    functions: Mapping[str, Callable[[Call], Result]] = field(default_factory=dict)
    command_seconds: float = COMMAND_SECONDS

    def fetch(self, call: Call, services: Mapping[str, Service], key: str = "") -> Result:
        """`key` is the same when a turn is retried, so that the service can act only once."""
        values = None
        try:
            if call.kind == "command" and call.target in self.commands:
                arguments = [self.commands[call.target], *call.arguments]
                return Result(run_command(arguments, self.command_seconds).strip())
            if call.kind == "service" and call.target in self.functions:
                return self.functions[call.target](call)
            if call.kind == "service" and (service := services.get(call.target)):
                values, key = Values(service, dict(call.fields)), key or secrets.token_hex(16)
                if not service.is_mail:
                    return call_web(service, call.arguments[0], values, key)
                from .mail import send_mail

                return send_mail(service, values, key)
            cause = "it is not allowed"
        except (OSError, ValueError, RecursionError, http.client.HTTPException) as error:
            cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
            cause = values.hide_secrets(cause) if values else cause
        log.warning("an outside call failed", extra={call.kind: call.target, "cause": cause})
        return Result(error=cause)
