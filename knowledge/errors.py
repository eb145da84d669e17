"""Errors whose message is written for the person who can put them right."""


class DinahError(Exception):
    """The base of every error that Dinah raises on purpose."""


class BotError(DinahError):
    """A bot cannot be found or loaded."""


class InputTooLong(DinahError):
    """A client's line is past the input limit."""

    def __init__(self, limit: int) -> None:
        super().__init__(f"the input is longer than the limit of {limit} bytes")


class BadPredicates(DinahError):
    """Predicates that a program gave cannot be kept."""


class RecordTooLarge(BadPredicates):
    def __init__(self, limit: int) -> None:
        super().__init__(f"the predicates would take the record past its limit of {limit} bytes")
