import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from dinah.interpreter import Bot
from dinah.interpreter.meaning.cache import usable_encoder
from dinah.knowledge.sources.settings import Meaning
from dinah.knowledge.store import FileStore
from support.bots import aiml, write_bot
from support.forms import BY_SPELLING, FAQ, NO_MEANING, ROOM, Visitor, form, load_form

BOOKING = {"date": "2026-03-03", "time": "15:00", "people": "4"}
CONFIRMATION = "4 people on Tuesday 3 March 2026 at 3:00 pm. Shall I book it? [Yes] [No]"
ALL_AT_ONCE = "book a room for 4 tomorrow at 3pm"
MESSAGE = form(
    'offer_after = 2\ndone = "Sent: {message}"', name="text", message="text", email="email"
)


class Rooms:
    def __init__(self):
        self.bookings, self.is_down = [], False

    def __call__(self, fields):
        if self.is_down:
            raise OSError("down")
        self.bookings.append({name: fields[name] for name in BOOKING})
        return {"reference": "R7"}


@pytest.fixture
def rooms():
    return Rooms()


@pytest.fixture
def visitor(tmp_path, rooms):
    files = {
        "faq.csv": FAQ,
        "message.form.toml": MESSAGE,
        "rules.aiml": aiml({"PAIR": "Gladly. <srai>book a room for two</srai>", "*": "Pardon?"}),
    }
    return Visitor(load_form(tmp_path, ROOM, BY_SPELLING, files, services={"rooms": rooms}))


def test_the_manuals_booking(tmp_path, rooms):
    page = (Path(__file__).parents[2] / "docs/forms.md").read_text("utf-8")
    booking, settings = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)[:2]
    files = {"faq.csv": FAQ}
    visitor = Visitor(load_form(tmp_path, booking, settings, files, services={"rooms": rooms}))
    exchanges = re.findall(r"^> (.*)\n(.*)", page, re.MULTILINE)
    assert [(said, visitor.say(said)) for said, _ in exchanges] == exchanges
    assert rooms.bookings == [{"date": "2026-03-06", "time": "12:00", "people": "3"}]


@pytest.mark.parametrize(
    "messages",
    [
        [ALL_AT_ONCE],
        ["Could I book a room tomorrow at three for four people?"],
        ["Hello. It's for tomorrow. I need a meeting room. There are 4 of us, at 3 p.m."],
        ["Book a room!", "tomorrow", "3", "4"],
        ["Do you hire out rooms?", "tomorrow at 3, for 4"],
        ["pair", "tomorrow at 3", "no, four people"],
        ["book a room for 9 on Friday", "book a room", "3pm tomorrow", "4"],
        ["book a room for 9 on Friday", "start again", "3pm tomorrow", "4"],
        ["book a room for 4 on Friday at 3", "no", "date", "tomorrow"],
        ["book a room for 4 on Friday at 3", "Can I change the day?", "tomorrow"],
        ["book a room for 4 on Friday at 3", "yes, but tomorrow"],
        [ALL_AT_ONCE, "make it 40", "4"],
        [ALL_AT_ONCE, "no", "nothing"],
    ],
)
def test_ways_to_the_same_booking(visitor, rooms, messages):
    assert visitor.say(*messages) == CONFIRMATION
    assert (visitor.values, visitor.reply.fallback, rooms.bookings) == (BOOKING, False, [])
    assert visitor.say("yes please") == "Booked. Your reference is R7."
    visitor.say("yes")
    assert (visitor.values, rooms.bookings) == (BOOKING | {"reference": "R7"}, [BOOKING])


@pytest.mark.parametrize(
    "said",
    [
        "no",
        "good morning",
        "yes, can I change the time?",
        "ok 5 rooms",
        "not right",
        "I'm not sure",
        "yes but wait",
        "is that right?",
        "ok, cancel it",
    ],
)
def test_only_a_plain_yes_submits(visitor, rooms, said):
    visitor.say(ALL_AT_ONCE, said)
    assert rooms.bookings == []


@pytest.mark.parametrize(
    ("said", "reply", "values"),
    [
        ("Is there parking?", "Parking is free. Which day?", {}),
        ("is there any parking", "Parking is free. Which day?", {}),
        ("Are you open on Sunday?", "We are closed on Sundays. Which day?", {}),
        ("Do you hire out rooms?", "We do. Which day?", {}),
        ("Who won in 1966?", "Pardon? Which day?", {}),
        ("Tomorrow. Is there parking?", "Parking is free. What time?", {"date": "2026-03-03"}),
        ("tomorrow, and is there parking", "Parking is free. What time?", {"date": "2026-03-03"}),
        ("Can we do Sunday?", "What time?", {"date": "2026-03-08"}),
        ("yesterday", "The earliest possible is Monday 2 March 2026. Which day?", {}),
        ("today at 7am", "The earliest possible is 8:00 am. What time?", {"date": "2026-03-02"}),
        ("13 people", "That can be at most 12. For how many?", {}),
    ],
)
def test_while_the_day_is_asked(visitor, said, reply, values):
    assert (visitor.say("book a room", said), visitor.values) == (reply, values)


def test_a_question_beside_the_start_is_answered_first(visitor):
    reply = visitor.say("Book a room for 4. Are you open on Sunday?")
    assert (reply, visitor.values) == ("We are closed on Sundays. Which day?", {"people": "4"})


@pytest.mark.parametrize(
    "said",
    ["cancel", "Never mind.", "oh forget it", "STOP!", "I've changed my mind", "cancel my booking"],
)
def test_cancelling(visitor, said):
    assert visitor.say("book a room for 4", said) == "All right, I have cancelled that."
    assert (visitor.say("tomorrow"), visitor.values) == ("Pardon?", {})


def test_three_misses_show_a_way_out_and_a_fourth_takes_it(visitor):
    assert "cancel" not in visitor.say("book a room", "zzz", "qqq")
    assert visitor.say("xxx").endswith("If you would rather stop, say “cancel”. [Cancel]")
    assert visitor.say("kkk") == "Sorry, I cannot follow, so I have cancelled that."


def test_a_failed_call_keeps_the_values(visitor, rooms):
    rooms.is_down = True
    assert visitor.say(ALL_AT_ONCE, "yes").startswith("That did not go through. You can try again")
    assert visitor.values == BOOKING
    assert visitor.say("make it 5 people").startswith("5 people on")
    visitor.say("yes")
    rooms.is_down = False
    assert visitor.say("Try again") == "Booked. Your reference is R7."
    assert rooms.bookings == [BOOKING | {"people": "5"}]


def test_a_form_lapses_after_a_silence(visitor):
    visitor.say("book a room")
    for said, reply in (("tomorrow", "What time?"), ("noon", "For how many?")):
        visitor.now += timedelta(minutes=29)
        assert visitor.say(said) == reply
    visitor.now += timedelta(minutes=31)
    assert (visitor.say("4"), visitor.values) == ("Pardon?", {})


def test_the_place_outlasts_a_restart_and_an_edit(tmp_path):
    folder, visitor = tmp_path / "bot", Visitor(None)
    for text, said, reply in (
        (form(day="date", size="number"), ["begin", "tomorrow"], "size?"),
        (form(day="date", size="number", name="text"), ["4"], "name?"),
        (form(day="time", size="number"), ["Ann"], "day?"),
    ):
        with FileStore(tmp_path / "data") as store:
            visitor.bot = load_form(folder, text, store=store)
            assert visitor.say(*said) == reply


def test_a_message_is_offered_after_fallbacks_and_taken_as_typed(visitor):
    assert visitor.say("zzz", "Is there parking?", "zzz") == "Pardon?"
    assert visitor.say("qqq") == "Pardon? Would this help? [begin]"
    assert visitor.say("yes please", "Is there parking?") == "Parking is free. name?"
    message = "Is there parking?\nCancel <b>{name}</b> for 2 tomorrow. I am ann@example.org"
    assert visitor.say("Ann", message) == f"Sent: {message}"
    assert visitor.reply.html is None
    assert visitor.values == {"name": "Ann", "message": message, "email": "ann@example.org"}


def test_another_form_can_take_over(visitor):
    assert (visitor.say("book a room for 4", "begin"), visitor.values) == ("name?", {})


def test_a_correction_is_not_taken_for_a_name(tmp_path):
    visitor = Visitor(load_form(tmp_path, form(people="number", name="text")))
    assert visitor.say("begin", "4", "no, make it three") == "I have changed that to 3. name?"


def test_a_form_in_another_language(tmp_path):
    head = """confirm = "{tag}, {zeit}?"
        locale = "de"
        done = "Danke."
        phrases = { yes = "Ja", no = "Nein", cancel = "Abbrechen", cancelled = "Gut." }"""
    settings = f'date_order = "dmy"\n{NO_MEANING}'
    visitor = Visitor(load_form(tmp_path, form(head, tag="date", zeit="time"), settings))
    assert visitor.say("begin", "abbrechen") == "Gut."
    reply = visitor.say("begin", "am 3.4.2026 um 17 Uhr")
    assert reply == "Freitag, 3. April 2026, 17:00? [Ja] [Nein]"
    assert visitor.say("ja, bitte") == "Danke."


def test_today_is_in_the_bots_zone(tmp_path):
    settings = f'timezone = "Pacific/Auckland"\n{NO_MEANING}'
    visitor = Visitor(load_form(tmp_path, form(day="date"), settings))
    visitor.now = datetime(2026, 3, 2, 20, tzinfo=UTC)
    visitor.say("begin", "today")
    assert visitor.values == {"day": "2026-03-03"}


def test_limits_settle_the_half_of_the_day(tmp_path):
    visitor = Visitor(load_form(tmp_path, form(time='time\nmin = 17:00:00\nmax = "22:00"')))
    assert visitor.say("begin", "11pm") == "The latest possible is 10:00 pm. time?"
    visitor.say("at 8")
    assert visitor.values == {"time": "20:00"}


def test_a_form_comes_first_whatever_the_order_of_languages(tmp_path):
    settings = f'languages = ["aiml"]\n{NO_MEANING}'
    files = {"rules.aiml": aiml({"YES": "Yes what?"})}
    visitor = Visitor(load_form(tmp_path, form('done = "Done."', sure="yes_no"), settings, files))
    assert visitor.say("begin", "yes") == "Done."


@pytest.mark.parametrize(
    ("said", "reply", "values"),
    [
        ("can I reserve a conference room", "Which day?", {}),
        ("we'd like a room for six on Friday", "What time?", {"date", "people"}),
        ("is there any parking on Friday?", "Parking is free.", {}),
    ],
)
def test_starting_by_meaning(tmp_path, said, reply, values):
    if usable_encoder(Meaning().model) is None:
        pytest.skip("the model cannot be had")
    visitor = Visitor(Bot.load(write_bot(tmp_path, {"room.form.toml": ROOM, "faq.csv": FAQ})))
    assert (visitor.say(said), set(visitor.values)) == (reply, set(values))
