import pytest

from dinah.interpreter.engine import Engine
from support.bots import write_bot
from support.forms import FAQ, NO_MEANING, ROOM, Visitor, load_form

SETTINGS = f'{NO_MEANING}[services.rooms]\nurl = "http://127.0.0.1/"\n'


def problems(folder, text):
    write_bot(folder, {"room.form.toml": text, "bot.toml": SETTINGS, "faq.csv": FAQ})
    return [str(problem) for problem in Engine.load(folder).lint()]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("start =", "starts =", "1: error: `starts` is not a key here; did you mean start?"),
        ('"book a room", "I need a meeting room"', "", "1: error: `start` is empty"),
        ('"Which day?"', '"Which day?', "9: error: not valid TOML"),
        ('"time"', '"clock"', "12: error: `slots.time.type` must be one of date, time,"),
        ('ask = "What time?"', "", "11: error: `slots.time.ask` is missing"),
        ('"What time?"', "7", "13: error: `slots.time.ask` is wrong: expected `str`, got `int`"),
        ('"time"', '"choice"', "11: error: `slots.time.choices` is missing"),
        ('"today"', '"soon"', "8: error: `slots.date.min` must be a date"),
        ('"today"', '"03/04/2026"', "8: error: `slots.date.min` must be a date"),
        ("max = 12", "max = 0", "18: error: `slots.people.max` is less than `min`, 1"),
        ("max = 12", "max = nan", "18: error: `slots.people.max` must be a number"),
        (
            "max = 12",
            "mx = 12",
            "18: error: `slots.people.mx` is not a key here; did you mean max?",
        ),
        (
            "done =",
            "phrases.yess =",
            "4: error: `phrases.yess` is not a key here; did you mean yes?",
        ),
        ("done =", "locale =", "4: error: `locale` must name a language"),
        ("{people}", "{peple}", "2: warning: `confirm` shows {peple}, which is not a slot; did"),
        ('"rooms"', '"room"', "3: warning: `service`: bot.toml has no service 'room'"),
    ],
)
def test_lint_names_the_file_line_and_key(tmp_path, old, new, problem):
    [found] = [each for each in problems(tmp_path, ROOM.replace(old, new)) if "faq" not in each]
    assert found.startswith(f"room.form.toml:{problem}")


def test_a_sound_form_has_no_problems(tmp_path):
    text = ROOM.replace('"today"', '2026-01-01\nmax = "in 90 days"').replace("= 12", '= "12"')
    assert problems(tmp_path, text) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_form_as_windows_saves_it(tmp_path, encoding):
    text = ROOM.replace("Which day?", "Quel jour, s’il vous plaît?").replace("\n", "\r\n")
    visitor = Visitor(load_form(tmp_path, text.encode(encoding)))
    assert visitor.say("book a room") == "Quel jour, s’il vous plaît?"
