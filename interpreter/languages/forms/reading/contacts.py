"""E-mail addresses and telephone numbers. They are found before the text is respelled."""

import re

_LABEL = r"[^\W_](?:[\w-]{0,61}[^\W_])?"
EMAIL = re.compile(
    rf"(?=[^@]{{1,64}}@)\w[\w%+'-]*(?:\.[\w%+'-]+)*@(?:{_LABEL}\.){{1,8}}[^\W\d_]{{2,24}}"
)
# Whatever was meant for an address, so that no part of a faulty one passes for a sound one.
_WITH_AT_SIGN = re.compile(r"[^\s<>()\[\],;:\"]+@[^\s<>()\[\],;:\"]*")
_DATE = r"\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](?:\d{4}|\d\d)"
_NO_DATE = rf"(?!(?:{_DATE})(?![-./]?\d))"
_FIGURES = re.compile(
    rf"(?<![0-9A-Za-z:+])(?<!\d[-./]){_NO_DATE}\(?\+?\(?\d++"
    rf"(?:\)?(?: {_NO_DATE})?[-./]?(?: {_NO_DATE})?\(?\d++(?![:a-z]| [ap]m\b)(?!(?<= \d) [a-z]))*"
)
_LIKE_A_PHONE = re.compile(r"\(?\+|\(?0(?:\D*\d){8}|\(?\d{3}\D{1,2}\d{3}\D\d{4}$")
_PHONE_WORD = re.compile(r"(?i)\b(?:phone|tel|mobile|cell|call|ring|text|reach|my number)")
# The characters of Unicode's private use area stand in the text for what was found.
_FIRST_MARK = 0xE000
MARK = re.compile("[\ue000-\uf8ff]")


def is_phone(text: str) -> bool:
    """Up to the 15 digits of E.164."""
    return bool(_FIGURES.fullmatch(text)) and 7 <= sum(map(str.isdigit, text)) <= 15


def set_aside(text: str, is_phone_asked: bool) -> tuple[str, dict[str, tuple[str, list[str]]]]:
    """The text with a mark for each address and number, and each mark's type and values."""
    found: dict[str, tuple[str, list[str]]] = {}

    def mark(type: str, value: str, is_sound: object) -> str:
        character = chr(_FIRST_MARK + len(found))
        found[character] = type, [value] if is_sound else []
        return character

    def email(written: re.Match[str]) -> str:
        address = written[0].strip("'*").rstrip(".!?'。")
        return mark("email", address, EMAIL.fullmatch(address))

    def phone(written: re.Match[str]) -> str:
        number, digits = written[0], sum(map(str.isdigit, written[0]))
        if number[0] == "(" and ")" not in number:
            number = number[1:]
        is_announced = is_phone_asked or _PHONE_WORD.search(written.string, 0, written.start())
        if digits > 4 and (is_announced or _LIKE_A_PHONE.match(number)):
            return mark("phone", number, is_phone(number))
        return written[0]

    text = MARK.sub(" ", text)
    if "@" in text:
        text = _WITH_AT_SIGN.sub(email, text)
    return _FIGURES.sub(phone, text), found
