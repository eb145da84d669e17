"""Predicates, events, saves and Python services, as a game uses them."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.interpreter import Bot, DinahError
from dinah.knowledge.store import FileStore
from support.bots import category, load, talk

APPROACH = '<event name="approach"/>'
RANDOM = "<random>" + "".join(f"<li>{n}</li>" for n in range(50)) + "</random>"
SMITH = [
    category("ANY WORK", "Want a job?"),
    category("YES", "Fetch me some coal.", that="WANT A JOB"),
    category("GOLD", '[<get name="gold"/>]'),
    category("ROLL", RANDOM),
    category("SAY *", "<srai><star/></srai>"),
    category("LOOP", "<srai>LOOP</srai>"),
    category(APPROACH, "Ho there. Want a job?"),
    category(APPROACH, "Well, do you?", that="WANT A JOB"),
    category(
        "TEACH *",
        "<learn><category><pattern><eval><star/></eval></pattern>"
        "<template>taught</template></category></learn>",
    ),
    category('<event name="nod"/>', '<think><set name="nodded">yes</set></think>'),
    category("*", "Eh?"),
]


@pytest.fixture
def smith(tmp_path):
    return load(tmp_path, SMITH)


def test_setting_predicates_is_no_turn(smith):
    talk(smith, "Any work?")
    smith.set_predicates("local", {"gold": 100, "brave": True, "note": " a  <b>\n c. "})
    assert talk(smith, "yes", "gold") == ["Fetch me some coal.", "[100]"]
    assert smith.predicates("local") == {"gold": "100", "brave": "true", "note": " a  <b>\n c. "}
    smith.set_predicates("local", {"gold": None})
    assert talk(smith, "gold") == ["[]"]
    assert smith.respond("gold", predicates={"gold": 2.5}).text == "[2.5]"
    assert smith.predicates("stranger") == {}


def test_predicates_outlast_a_turn_that_runs_away(smith):
    assert smith.respond("loop", predicates={"gold": 3}).fallback
    assert smith.predicates("local") == {"gold": "3"}


def test_a_predicate_cannot_carry_markup(smith):
    reply = smith.respond("gold", predicates={"gold": "\ufdd0html:b\ufdd3x"})
    assert (reply.text, reply.html) == ("[html:bx]", None)


@pytest.mark.parametrize(
    ("predicates", "cause"),
    [({"a": "1", "b": "x" * 300_000}, "limit of 262144"), ({"a": [1]}, "'a'"), ({3: "x"}, "3")],
)
def test_bad_predicates_change_nothing(smith, predicates, cause):
    talk(smith, "Any work?")
    before = smith.snapshot()
    with pytest.raises(DinahError, match=cause):
        smith.set_predicates("local", predicates)
    with pytest.raises(DinahError, match=cause):
        smith.respond("yes", "newcomer", predicates=predicates)
    assert smith.snapshot() == before


def test_an_event_lets_the_bot_speak_first(smith):
    assert smith.event("approach").text == "Ho there. Want a job?"
    unheard = smith.event("sunset")
    assert (unheard.text, unheard.fallback) == ("", False)
    assert (smith.event("nod").text, smith.predicates()) == ("", {"nodded": "yes"})
    assert talk(smith, "yes") == ["Fetch me some coal."]
    assert [smith.event("Approach").text for _ in range(2)][1] == "Well, do you?"


def test_no_wildcard_takes_an_event(tmp_path):
    bot = load(tmp_path, dict.fromkeys([*"*_#^", "APPROACH"], "typed"))
    assert bot.event("approach").text == ""


@pytest.fixture(scope="module")
def lasting_smith(tmp_path_factory):
    return load(tmp_path_factory.mktemp("smith"), SMITH)


PIECES = [
    "<event>",
    "</event>",
    APPROACH,
    "approach",
    "event",
    "say ",
    "teach ",
    " ",
    ".",
    "_",
    "<",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map("".join))
def test_no_typed_text_raises_an_event(lasting_smith, text):
    trace = lasting_smith.respond(text, trace=True).trace
    assert not any(step.pattern.startswith("<event>") for step in trace)
    assert lasting_smith.event("approach").text in ("Ho there. Want a job?", "Well, do you?")


@pytest.mark.parametrize("pattern", [f"{APPROACH} *", "<event/>", '<event name="a b"/>'])
def test_a_malformed_event_is_an_error(tmp_path, pattern):
    from dinah.interpreter.engine import Engine

    load(tmp_path, {pattern: "x", APPROACH: "y"})
    assert [(p.line, p.severity) for p in Engine.load(tmp_path).lint()] == [(2, "error")]


@pytest.mark.parametrize(
    ("gold", "reply"),
    [(9, "poor"), (10, "middling"), ("99.5", "middling"), ("1,000", "rich"), (-1, "poor")]
    + [(odd, "unknown") for odd in (None, "", "lots", "nan", "inf", "1_0")],
)
def test_conditions_compare_numbers(tmp_path, gold, reply):
    condition = (
        '<condition name="gold"><li lt="10">poor</li><li gte="10" lte="99.5">middling</li>'
        '<li><gt><get name="price"/></gt>rich</li><li>unknown</li></condition>'
        '<condition name="gold" gt="5000">!</condition>'
    )
    bot = load(tmp_path, {"HI": condition})
    assert bot.respond("hi", predicates={"gold": gold, "price": 200}).text == reply


@pytest.mark.parametrize("stored", [False, True])
def test_a_restored_bot_repeats_its_replies(tmp_path, stored):
    with FileStore(tmp_path / "data") as store:
        bot = load(tmp_path / "bot", SMITH, store=store if stored else None)
        talk(bot, "roll", "teach me", "Any work?", client="p1")
        save = bot.snapshot()
        assert json.loads(json.dumps(save)) == save
        inputs = ["yes", "me", "gold", *["roll"] * 5]
        replies = talk(bot, *inputs, client="p1")
        bot.set_predicates("p1", {"gold": 5})
        bot.set_predicates("p2", {"gold": 7})
        for restored in (bot, bot, Bot.load(tmp_path / "bot", seed=99)):
            restored.restore(save)
            assert talk(restored, *inputs, client="p1") == replies
            assert restored.predicates("p2") == {}


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 2}, "upgrade Dinah"), ({"clients": {"a": {"turns": "x"}}}, "turns")],
)
def test_a_bad_save_changes_nothing(smith, change, cause):
    smith.set_predicates("p1", {"gold": 1})
    with pytest.raises(DinahError, match=cause):
        smith.restore(smith.snapshot() | {"clients": {}} | change)
    assert smith.predicates("p1") == {"gold": "1"}


def test_now_is_the_bots_local_time(tmp_path):
    files = {"bot.toml": 'timezone = "Asia/Tokyo"'}
    bot = load(tmp_path, {"TIME": '<date format="%H:%M" timezone="UTC"/>'}, files)
    assert bot.respond("time", now=datetime(2026, 3, 2, 9, 30)).text == "00:30"
    assert bot.respond("time", now=datetime(2026, 3, 2, 9, 30, tzinfo=UTC)).text == "09:30"


def test_dates_are_in_the_bots_own_time_zone(tmp_path):
    files = {"bot.toml": 'timezone = "Asia/Tokyo"', "old.alice": "^CLOCK[ ]\n---->\n+~whattime() +"}
    bot = load(tmp_path, {"TIME": '<date format="%H:%M"/>'}, files)
    noon = datetime(2026, 3, 2, 12, tzinfo=UTC)
    assert bot.respond("time", now=noon).text == "21:00"
    assert bot.respond("clock", now=noon).text.startswith("Monday, March 2, 2026, 21:00")


def test_a_function_is_a_service(tmp_path):
    asked = []

    def roll(fields):
        asked.append(fields)
        return {"die": 4, "gold": None}

    services = {"roll": roll, "echo": lambda fields: fields["input"], "broken": lambda _: 1 / 0}
    rules = {
        "ROLL": '<sraix service="roll">d6</sraix>You rolled <get name="die"/>.',
        "ECHO": '<sraix service="echo" limit="2">One. Two! Three.</sraix>',
        "BREAK": '<sraix service="broken" default="No:"/> <get name="service_error"/>',
    }
    bot = load(tmp_path, rules, services=services)
    assert bot.respond("roll", predicates={"gold": 1}).text == "You rolled 4."
    assert asked == [{"gold": "1", "input": "d6"}]
    assert talk(bot, "echo", "break") == ["One. Two!", "No: it raised ZeroDivisionError"]
    assert bot.predicates("local") == {"die": "4"}


@pytest.mark.parametrize("settings", ["", '[meaning]\nenabled = true\nmodel = "none"'])
def test_a_rule_can_take_the_whole_message(tmp_path, settings):
    asked = []
    services = {"desk": lambda fields: asked.append(fields["input"]) or "Passed on."}
    rules = {"_": '<sraix service="desk"><message/></sraix>'}
    bot = load(tmp_path, rules, {"bot.toml": settings}, services=services)
    message = "Hello. I was charged twice. Please ring me."
    assert (bot.respond(message).text, asked) == ("Passed on.", [message])


def test_an_address_with_an_apostrophe_is_one_word(tmp_path):
    bot = load(tmp_path, {"MAIL * * NOW": "two", "MAIL * NOW": "<star/>"})
    assert talk(bot, "mail o'brien@example.org now") == ["o'brien@example.org"]
