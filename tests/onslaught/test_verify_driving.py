"""Conversation tests with predicates, events and stubs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.interpreter import DinahError
from dinah.interpreter.engine import Engine
from dinah.interpreter.local import LocalTurns
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.store import FileStore
from dinah.normalize.words import only_text
from dinah.tools.verify.checks import check_conversation
from dinah.tools.verify.script import parse_tests, written_assignment
from support.bots import write_bot
from support.programs import run_dinah

FILES = {
    "bot.toml": """[services.rooms]
        url = "http://127.0.0.1:9/rooms"
        body = { day = "{day}", note = "{input}" }
        store = { reference = "booking.id" }""",
    "inn.chatl": """topic: ~INN (*)
        e: (approach) Hello ^get(name). Want a room?
          a: (yes) Good, ^get(name).
        u: (book NEXT *) ^service(rooms *1) It is ^get(reference).
        u: (roll) ^service(dice) You rolled ^get(die).
        u: ($service_error) Sorry: ^get(service_error).""",
}
PASSING = """\
test: Books
set: name = Ann
event: approach
bot: Hello Ann. Want a room?
calls: 0
set: day = Monday
set: name =
user: yes
bot: Good, .
stub: rooms says Booked.
stub: rooms stores reference = R-17
user: book a quiet one
bot: Booked. It is R-17.
sent: rooms day = Monday
sent: rooms input = a quiet one
predicate: reference = R-17
predicate: name =
user: book another
calls: 1
stub: rooms fails it is full
user: book a third
bot: Sorry: it is full.
event: sunset
bot:

test: A function
stub: dice stores die = 4
set: luck = 2
user: roll
bot: You rolled 4.
sent: dice luck = 2

test: Stubs end with their test
user: roll
bot: Sorry: it is not among those allowed.
"""


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return Engine.load(write_bot(tmp_path_factory.mktemp("inn"), FILES))


def check(engine, text):
    return [check_conversation(engine, test) for test in parse_tests("a.test.txt", text.encode())]


def test_passing_tests(engine):
    assert check(engine, PASSING) == [None] * 3


BOOK = "set: day = 1\nstub: rooms says Yes.\nuser: book it\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("event: sunset", "no rule takes the event sunset"),
        ("event: approach\nbot: Good, .", 'expected "Good, ."'),
        (BOOK + "predicate: day = 2", 'expected the predicate day to be "2", not "1"'),
        (BOOK + "predicate: day =", 'day to be "", not "1"'),
        (BOOK + "sent: rooms day = 2", 'in the call to rooms, expected day to be "2", not "1"'),
        (BOOK + "sent: dice", "expected a call to dice"),
        (BOOK + "calls: 0", "expected 0 calls, not 1"),
        ("stub: rooms stores ref = 1\nuser: book it", "which the service rooms does not"),
        ("stub: rooms says Yes.\nuser: book it", "the placeholder {day} is unknown"),
        ("set: day = 1\nuser: book it", "the test has no stub for it"),
        (f"set: day = {'x' * 300_000}\nuser: yes", "past its limit"),
    ],
    ids=lambda text: text[-30:],
)
def test_each_expectation_can_fail(engine, text, message):
    [failure] = check(engine, text)
    assert message in failure.problem + failure.reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("set: gold 5", ":1: 'gold 5' must be NAME = VALUE"),
        ('set: a = "b', ":1: a value that starts with a quote"),
        ("stub: rooms", ":1: write `stub: SERVICE`"),
        ("event: two words", ":1: an event's name"),
        ("user: hi\ncalls: no", ":2: `calls:` takes a number"),
        ("user: hi\nstub: rooms fails\nbot: No.", ":3: `bot:` must follow"),
        ("user: hi\nset: a = 1\ntest: Next\nuser: hi", ":2: `set:` and `stub:` must come before"),
        ("user: hi\nset: a = 1", ":2: `set:` and `stub:` must come before"),
    ],
)
def test_a_faulty_line(engine, text, message):
    with pytest.raises(DinahError, match=message):
        check(engine, text)


TEXTS = st.text(st.sampled_from('="\\ \n#') | st.characters()).map(only_text)


@given(TEXTS.filter(bool), st.none() | TEXTS)
def test_any_predicate_can_be_written(name, value):
    [test] = parse_tests("a", f"set: {written_assignment(name, value)}\nuser: hi".encode())
    assert test.steps[0].given == {name: value}


def test_a_recording_keeps_events_and_predicates(tmp_path):
    bot = write_bot(tmp_path / "inn", FILES)
    with FileStore(tmp_path / "data") as store:
        turns = LocalTurns(Engine.load(bot), store, logged=True)
        turns.take(TurnRequest("", "p1", event="approach", predicates={"name": "Ann"}))
        turns.take(TurnRequest("", "p1", event="", predicates={"name": "Bo\nPeep", "day": None}))
        turns.take(TurnRequest("yes", "p1"))
        turns.take(TurnRequest("", "p1", event="sunset"))
        turns.take(TurnRequest("", "p1", event="", predicates={"day": "1"}))
    test = run_dinah("verify", bot, "--data", tmp_path / "data", "--record", "p1").stdout
    assert test.strip().splitlines()[2:] == [
        "set: name = Ann",
        "event: approach",
        "bot: Hello Ann. Want a room?",
        r'set: name = "Bo\nPeep"',
        "set: day =",
        "user: yes",
        "bot: Good, Bo Peep.",
        "event: sunset",
        "bot:",
    ]
    assert check(Engine.load(bot), test) == [None]
