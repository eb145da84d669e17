"""What a message does besides giving values: agreeing, refusing, cancelling and asking."""

import re
from functools import lru_cache

from .words import simplify, words_of

_POLITE = (
    r"(?:(?:oh|ah|um|hmm|well|ok|okay|no|nah|actually|sorry|please|just|thanks|thank you|then|now"
    r"|yes|on 2th thoughts?) )*"
)
_WISH = r"(?:(?:i|we)(?: want| need| would like|'d like|'d rather|'ll)(?: to)? |let's |lets )?"
_CANCEL = re.compile(
    rf"{_POLITE}(?:{_WISH}(?:(?:can|could) you )?{_POLITE}"
    r"(?:(?:cancel|stop|quit|abort|exit|forget(?: about)?)"
    r"(?: (?:it|that|this|everything|all|(?:the|this|that|my)(?: \w+){1,2}))*"
    r"|never ?mind|nvm|(?:leave|drop|scrap) (?:it|this)|give up|don't bother|(?:good ?)?bye"
    r"|(?:i |i've |i have )?changed my mind"
    r"|(?:don't|do not|no longer) (?:want|need)(?: to(?: \w+)?)?(?: it| this| that)?(?: any ?more"
    rf"| after all)?) {_POLITE})+"
)
_RESTART = re.compile(rf"{_POLITE}{_WISH}(?:(?:start|begin) (?:again|over)|restart) {_POLITE}")
_YES = re.compile(
    r"(?:(?:oh|ah|well|um|hmm|thanks|that's|that is|thats|it's|it is|that|sounds|looks|all|very) )*"
    r"(?:y(?= $)|yes+|yeah?|yep|yup|aye|sure|ok|okay|alright|right|correct|fine|great|perfect"
    r"|good(?! morning| afternoon| evening)"
    r"|absolutely|definitely|certainly|exactly|of course|indeed|confirm(?:ed)?|works|why not"
    r"|no problem|go (?:ahead|on|for it)|(?:please|i|we) (?:do|am|are|would|will|have)(?= $)"
    r"|(?:please )?(?:do|book|send|submit) it|please(?= $)) "
)
_NO = re.compile(
    r"(?:(?:oh|ah|well|um|hmm|actually|sorry|wait|that's|that is|thats|it's|it is|absolutely"
    r"|definitely|certainly|of course|i|we|i'm|am|do|would|rather|please) )*"
    r"(?:n(?= $)|no+(?! problem| idea)|nope|nah|not(?! sure)|don't(?! know| mind)|wrong|incorrect"
    r"|never|none) "
)
_RESERVATION = re.compile(
    r"\b(?:but|except|however|wait|hold on|change|instead|actually|cancel|later|if|no(?! problem)"
    r"|(?<!why )not)\b"
)
_RETRY = re.compile(r"\b(?:retry|again|resend)\b")
CHANGE = re.compile(r"\b(?:change|move|switch|reschedule|wrong|different|incorrect|fix|edit)\b")
CORRECTION = re.compile(
    r"^\W*no\b|\b(?:nope|actually|sorry|oops|wait|instead|rather|meant?|correction|make (?:it|that)"
    r"|scratch that|should be|change|not)\b"
)

_OPENER = (
    r"(?:(?:what|when|where|which|who|why|how)(?:'?s)?\b(?! about| not)|(?:is|are|do|does|can|could"
    r"|will|would|may|have|should) (?:you|i|we|there|they|it|the|this|that|my|your)\b)"
)
# It runs from an opener to the end of its sentence, or is a whole sentence with a question mark.
_IN_SENTENCE = r"(?:[^.!?？؟。]|\.(?=\w))"
_QUESTION = re.compile(
    rf"(?:^|(?<=[.!?,;] )|(?<= - )|(?<= and )|(?<= but )){_OPENER}{_IN_SENTENCE}*+[?.!]*", re.I
)
_MARKED_QUESTION = re.compile(rf"(?:^|(?<=[.!?。] )){_IN_SENTENCE}++[?？؟]+")
# Questions in form only: "Could you make it Friday?"
_REQUEST = re.compile(
    r"(?i)\b(?:(?:can|could|will|would|may) (?:you|i|we) (?:please |just |also )?"
    r"(?:make|change|move|switch|do|book|reserve|have|get|try|put|set|say|use|come)"
    r"|(?:it|that) be|(?:how|what) about|instead)\b"
)


@lru_cache(maxsize=256)
def _spaced(text: str) -> str:
    return "".join(word + " " for word in words_of(simplify(text)))


def is_same(text: str, label: str) -> bool:
    return (_spaced(text) or text.strip()) == (_spaced(label) or label)


def cancels(text: str) -> bool:
    # The limit keeps the pattern's nested repeats quick.
    return len(words := _spaced(text)) < 80 and bool(_CANCEL.fullmatch(words))


def restarts(text: str) -> bool:
    return bool(_RESTART.fullmatch(_spaced(text)))


def retries(text: str) -> bool:
    return bool(_RETRY.search(words := _spaced(text))) and not _NO.match(words)


def yes_or_no(text: str, yes: str, no: str) -> str | None:
    """`yes` and `no` are the form's own words for them. "Yes, but" is neither."""
    words = _spaced(text) or text.strip()
    if words.startswith(_spaced(no) or no) and not words.startswith(("no problem", "no idea")):
        return "no"
    if _NO.match(words):
        return "no"
    agrees = _YES.match(words) or words.startswith((_spaced(yes) or yes, "👍"))
    return "yes" if agrees else None


def has_reservation(text: str) -> bool:
    return bool(_RESERVATION.search(_spaced(text)))


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text) or _MARKED_QUESTION.search(text))


def questions_in(text: str) -> list[str]:
    """Those that are worded as questions first, then any other sentence with a question mark."""
    worded = _QUESTION.findall(text)
    return worded + _MARKED_QUESTION.findall(_QUESTION.sub(". ", text))


def is_worded_as_question(text: str) -> bool:
    return bool(_QUESTION.match(text))


def is_request(question: str) -> bool:
    return bool(_REQUEST.search(question))


def says_none(text: str) -> bool:
    return _spaced(text).startswith(("none ", "nobody ")) or _spaced(text) == "no "
