"""Python functions as services."""

import logging
import os
import sys
from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any

from ..knowledge.errors import DinahError
from .outside import Call, Result
from .predicates import as_text

Function = Callable[[dict[str, str]], str | Mapping[str, Any] | None]

log = logging.getLogger("dinah.outside")


def import_function(place: str) -> Function:
    """`module:function`, from the current folder or Python's path."""
    if (folder := os.getcwd()) not in sys.path:  # noqa: PTH109
        sys.path.append(folder)
    try:
        function: Function = resolve_name(place)
    except Exception as error:  # Importing runs the module, which may raise anything.
        raise DinahError(f"--service: {place} cannot be imported: {error!r}") from error
    if not callable(function):
        raise DinahError(f"--service: {place} is not a function; give it as module:function")
    return function


def call_function(function: Function, call: Call) -> Result:
    try:
        answer = function(dict(call.fields) | {"input": call.arguments[0]})
        if isinstance(answer, Mapping):
            return Result("", as_text(answer))
        return Result("" if answer is None else str(answer))
    except Exception as error:
        log.warning("the service %s failed", call.target, exc_info=True)
        # Its message may hold anything, and a rule may show the reason to a visitor.
        return Result(error=f"it raised {type(error).__name__}")
