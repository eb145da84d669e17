"""A form, as its file gives it."""

import re
from typing import Annotated, Literal

import msgspec

PLACEHOLDER = re.compile(r"\{([^\W\d][\w-]*)\}")

Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
SlotType = Literal["date", "time", "number", "email", "phone", "yes_no", "choice", "text"]


class Slot(msgspec.Struct, forbid_unknown_fields=True):
    type: SlotType
    ask: Text
    # What the slot is called in prompts. The compiler makes one from its name.
    label: str = ""
    # More words by which a message can name it.
    words: list[Text] = []
    min: int | float | str | None = None
    max: int | float | str | None = None
    decimals: bool = False
    choices: list[Text] = []


class Phrases(msgspec.Struct, forbid_unknown_fields=True):
    """All that a form says in words other than its author's."""

    # The labels of buttons, which are also understood when typed.
    yes: Text = "Yes"
    no: Text = "No"
    cancel: Text = "Cancel"
    retry: Text = "Try again"
    cancelled: str = "All right, I have cancelled that."
    changed: str = "I have changed that to {value}."
    what_to_change: str = "What would you like to change?"
    retry_or_change: str = "You can try again, or change something."
    which: str = "Do you mean {first} or {last}?"
    not_understood: str = "Sorry, I did not understand that."
    way_out: str = "If you would rather stop, say “cancel”."
    gave_up: str = "Sorry, I cannot follow, so I have cancelled that."
    offer: str = "Would this help?"
    declined: str = "All right."
    bad_date: str = "There is no such date."
    bad_time: str = "There is no such time."
    bad_number: str = "That must be a whole number."
    bad_email: str = "That is not a complete e-mail address."
    bad_phone: str = "That is not a complete phone number."
    too_low: str = "That must be at least {min}."
    too_high: str = "That can be at most {max}."
    too_early: str = "The earliest possible is {min}."
    too_late: str = "The latest possible is {max}."


class Form(msgspec.Struct, forbid_unknown_fields=True):
    start: Annotated[list[Text], msgspec.Meta(min_length=1)]
    slots: Annotated[dict[str, Slot], msgspec.Meta(min_length=1)]
    confirm: str = ""
    service: str = ""
    done: Text = "Thank you. I have all that I need."
    failed: Text = "That did not go through."
    # Fallbacks in a row. 0 is never.
    offer_after: Annotated[int, msgspec.Meta(ge=0)] = 0
    lapse_minutes: Annotated[float, msgspec.Meta(gt=0)] = 30
    # How prompts write dates and times, if not in English.
    locale: str = ""
    phrases: Phrases = msgspec.field(default_factory=Phrases)


class CompiledForm(msgspec.Struct):
    form: Form
    # Rule ids, by the key of a wording.
    start_rules: dict[str, int]
    # The rules that stand in the trace and the log for a turn: by the slot asked, or "" for none.
    step_rules: dict[str, int]
