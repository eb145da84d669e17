"""No message makes a form raise, or store a value outside its type and limits."""

import re
from datetime import date, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.forms import Visitor, form, load_form

SLOTS = {
    "arrival": 'date\nmin = "today"\nmax = 2026-12-31',
    "departure": "date",
    "time": 'time\nmin = "09:00"\nmax = "21:30"',
    "adults": "number\nmin = 1\nmax = 12",
    "children": "number\nmax = 4",
    "email": "email",
    "phone": "phone",
    "breakfast": "yes_no",
    "size": 'choice\nchoices = ["Small", "Room 2", "+"]',
    "name": "text",
}
IS_SOUND = {
    "arrival": lambda value: date(2026, 3, 2) <= date.fromisoformat(value) <= date(2026, 12, 31),
    "departure": lambda value: date.fromisoformat(value).isoformat() == value,
    "time": lambda value: len(value) == 5 and time(9) <= time.fromisoformat(value) <= time(21, 30),
    "adults": lambda value: value in map(str, range(1, 13)),
    "children": lambda value: value in map(str, range(5)),
    "email": lambda value: re.fullmatch(r"[^\s@,;<>]+@[\w.-]+\.\w+", value),
    "phone": lambda value: re.fullmatch(r"[+(]*([0-9][ ()./-]*){7,15}", value),
    "breakfast": lambda value: value in ("yes", "no"),
    "size": lambda value: value in ("Small", "Room 2", "+"),
    "name": str.strip,
}
WORDS = """0 1 2 4 12 13 29 31 60 007 1930 2026 9999 3rd 31st 0th one twenty hundred trillion dozen
    point oh first half quarter past to at for on the of in from or and not no yes sorry make it
    change next last this week month years days ago February may Friday sun today tomorrow noon am
    pm evening o'clock adults children people me arrival departure time breakfast with small room
    ann@example.org @ 020 7946 +44 is there 3/4 0/0 29.2. 5:15 24:00 2.5 ½ ² ٣ 年 月 日 時 {name} İ
    \x01 \ue000 \ufdd0""".split()
PIECES = st.one_of(*[st.sampled_from(WORDS)] * 9, st.text(max_size=3))
GAPS = st.sampled_from([" "] * 12 + ["", ", ", ". ", "? ", "-", "/", ":", ".", "\n"])
MESSAGES = st.lists(st.tuples(PIECES, GAPS).map("".join), max_size=8).map("".join)


@pytest.fixture(scope="module")
def bots(tmp_path_factory):
    """One that asks for each slot first."""
    texts = [form('confirm = "Right?"', **{first: "", **SLOTS}) for first in SLOTS]
    return [load_form(tmp_path_factory.mktemp("form"), text) for text in texts]


def check(visitor, message):
    assert "too much for me" not in visitor.say(message)
    for name, value in visitor.values.items():
        assert IS_SOUND[name](value), (name, value)


@settings(max_examples=300)
@given(first=st.integers(0, len(SLOTS) - 1), messages=st.lists(MESSAGES, min_size=1, max_size=6))
def test_any_messages(bots, first, messages):
    visitor = Visitor(bots[first])
    for message in ["begin", *messages]:
        check(visitor, message)


@pytest.mark.parametrize("size", [999, 8000])
@pytest.mark.parametrize("piece", ["1 ", "9", "a@", "a.", "no ", "1? ", "one ", "stop ", "1-"])
def test_long_messages(bots, piece, size):
    for bot in bots[::3]:
        visitor = Visitor(bot)
        check(visitor, "begin")
        check(visitor, (piece * size)[:size])
