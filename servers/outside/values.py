"""What fills a service's templates: the turn's values, and secrets from the environment."""

import json
import os
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, quote_plus

from ...knowledge.sources.services import SECRET_PREFIX, Service, fill

# A shorter secret would be found in any text, and is no secret.
_SHORTEST_HIDDEN = 4


def unset_secrets(service: Service) -> list[str]:
    variables = (SECRET_PREFIX + name for name in service.secrets())
    return [variable for variable in variables if not os.environ.get(variable)]


class Values:
    """Raises ValueError if one is missing, so that nothing is sent."""

    def __init__(self, service: Service, fields: dict[str, str]) -> None:
        if unset := unset_secrets(service):
            raise ValueError(f"the variable {unset[0]} is not set")
        if unknown := [name for name in service.placeholders() if name not in fields]:
            raise ValueError(
                f"the placeholder {{{unknown[0]}}} is unknown: no predicate has that name"
            )
        self._fields = fields
        self._secrets = {
            name: os.environ[SECRET_PREFIX + name].strip() for name in service.secrets()
        }

    def fill(
        self,
        template: Any,
        escape: Callable[[str], str] = str,
        escape_secret: Callable[[str], str] = str,
    ) -> Any:
        return fill(
            template,
            lambda name: escape(self._fields[name]),
            lambda name: escape_secret(self._secrets[name]),
        )

    def hide_secrets(self, text: str) -> str:
        """An error message may quote the request, and so may the answer."""
        for secret in self._secrets.values():
            forms = secret, quote_plus(secret), in_address(secret), json.dumps(secret)[1:-1]
            for form in forms if len(secret) >= _SHORTEST_HIDDEN else ():
                text = text.replace(form, "***")
        return text


def in_address(secret: str) -> str:
    """The secret part of a webhook's address often has several segments."""
    return quote(secret, "/:@")


def one_line(text: str) -> str:
    return " ".join(text.splitlines())
