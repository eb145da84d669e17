"""Conditions, events, services and rich replies in CHAT-L."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.interpreter import Bot
from dinah.interpreter.engine import Engine
from dinah.tools.verify.checks import check_samples
from support.bots import talk, write_bot
from support.chatl import load_script


def lint(folder):
    return [(problem.line, problem.message) for problem in Engine.load(folder).lint()]


@pytest.mark.parametrize(
    ("condition", "holding", "failing"),
    [
        ("$a", ["yes", True, 0], [None, "", False]),
        ("!$a", [None, False], ["yes"]),
        ("$a>=10", [10, "1,000"], [9.5, "lots", None]),
        ("$a > -1.5", [0], [-1.5]),
        ("$a<$b", [6], [7, None]),
        ("$a<=$unset", [], [0, None]),
        ("$a=7", ["7.0", 7], [-7, None]),
        ("$a==lost_ring", ["Lost Ring", "lost_ring"], ["lost"]),
        ('$a="lost ring"', ["lost  ring"], ["ring"]),
        ("$a!=dead", ["alive", None], ["DEAD"]),
        ("$a=$b", [7], ["$b"]),
    ],
)
def test_conditions(tmp_path, condition, holding, failing):
    script = f"""topic: ~T (*)
        u: (test AND {condition}) yes
        u: (test) no
        u: (branch) ^if({condition} | yes | no)"""
    bot = load_script(tmp_path, script)
    assert lint(tmp_path) == []
    for value, reply in [*((v, "yes") for v in holding), *((v, "no") for v in failing)]:
        bot.set_predicates("local", {"a": value, "b": 7})
        assert talk(bot, "test", "branch") == [reply, reply], value


def test_a_default_compares_but_is_not_set(tmp_path):
    write_bot(tmp_path, {"bot.toml": "defaults.gold = 5"})
    script = """topic: ~T (*)
        u: (look) ^if($gold | set | unset) ^if($gold>4 | rich)
        u: (earn) ^set(gold 2) Earned.
        u: (reset) ^unset(gold) Reset."""
    bot = load_script(tmp_path, script)
    assert talk(bot, "look", "earn", "look", "reset", "look")[::2] == [
        "unset rich",
        "set",
        "unset rich",
    ]


def test_a_capture_is_compared_as_text(tmp_path):
    script = """topic: ~T (*)
        u: (bid NEXT %number) ^if($gold>=*1 | Sold. | Too dear.)
        u: (password NEXT *) ^if($word=*1 | Enter. | ^if($word=red *1 | Enter. | No.))"""
    bot = load_script(tmp_path, script)
    bot.set_predicates("local", {"gold": 20, "word": "red fish"})
    said = talk(bot, "bid twenty", "bid 21", "password Fish", "password $word")
    assert said == ["Sold.", "Too dear.", "Enter.", "No."]


def test_a_dollar_sign_is_otherwise_text(tmp_path):
    script = """synonym: ~money ($USD)
        topic: ~T (*)
        u: ($5 '$CAD ~money) It is $5 in $USD."""
    assert talk(load_script(tmp_path, script), "$5", "$CAD", "$USD") == ["It is $5 in $USD."] * 3
    assert lint(tmp_path) == []


def test_a_sample_is_tried_with_its_conditions_met(tmp_path):
    script = """topic: ~T (*)
        #! buy
        u: (buy AND $gold>$price AND $gold<9 AND $met AND !$banned AND $job!=thief) Sold.
        #! sell
        u: (sell AND $gold>1 AND $gold<1) Never."""
    met, impossible = check_samples(Engine.load(write_bot(tmp_path, {"a.chatl": script})))
    assert met is None
    assert "the condition $gold<1 does not hold" in impossible.reason


INN = """\
e: (dawn) Morning.
  a: (morning) So it is.
topic: ~ROOMS (room)
e: (Approach AND !$met) ^set(met true) Want a room?
  a: (yes) Upstairs.
e: (approach) Back again?
e: (paid) ^set(paid true)
u: (price) Five a night.
topic: ~ALE (ale)
e: (approach) Another?
e: (leave) ^set(left true) ^fail()
u: (ale) Here.
topic: ~ANY (*)
u: (say NEXT *) ^respond(*1)
u: (*) Eh?
"""


@pytest.fixture(scope="module")
def inn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inn")
    bot = load_script(folder, INN)
    assert lint(folder) == []
    return bot


def test_an_event_has_follow_ups_and_enters_its_topic(inn):
    reply = inn.event("approach", "a", trace=True)
    assert (reply.text, reply.trace[0].pattern) == ("Want a room?", "<event>approach</event>")
    inn.set_predicates("a", {"gold": 1})
    assert talk(inn, "yes", "price", client="a") == ["Upstairs.", "Five a night."]
    assert inn.event("approach", "a").text == "Back again?"
    talk(inn, "ale", client="a")
    assert inn.event("approach", "a").text == "Another?"
    assert inn.event("dawn", "a").text == "Morning."
    assert talk(inn, "morning", client="a") == ["So it is."]


def test_a_silent_event_rule_has_its_effects_and_a_failed_one_has_none(inn):
    assert [inn.event(name, "b").text for name in ("paid", "leave", "unknown")] == [""] * 3
    assert inn.predicates("b") == {"paid": "true"}


PIECES = ["<event>", "</event>", "approach", "dawn", "e: ", "(", ")", "say ", " ", "."]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map("".join))
def test_no_typed_text_raises_an_event(inn, text):
    assert not any("<event>" in step.pattern for step in inn.respond(text, trace=True).trace)


def test_under_a_d_line_e_is_a_follow_up(tmp_path):
    chain = "".join(f"\n {label}: (on) {label}" for label in "abcd")
    bot = load_script(tmp_path, f"topic: ~T (*)\nu: (go) u{chain}\ne: (on) e\n f: (on) f")
    assert "".join(talk(bot, "go", *["on"] * 6)) == "uabcdef"
    assert bot.event("on").text == ""
    [(line, message)] = lint(tmp_path)
    assert (line, "follows up the d:" in message) == (7, True)


def test_lint_of_events_and_services(tmp_path):
    script = """topic: ~T (*)
        u: () Hm.
        #! hello
        e: (start) ^service(room) Hello.
        e: (start) Hi.
        e: (start AND $met) Never."""
    write_bot(tmp_path, {"a.chatl": script, "bot.toml": 'services.rooms.url = "http://127.0.0.1"'})
    assert lint(tmp_path) == [
        (4, "bot.toml has no service room; did you mean rooms?"),
        (4, "no #! sample can raise an event"),
        (6, "never answers: a.chatl:5 always answers before it"),
    ]


def test_buttons_links_and_actions(tmp_path):
    script = """topic: ~T (*)
        u: (buy NEXT *) Sure? ^button(Yes) ^button(No | keep *1) ^action(give *1)
        u: (open NEXT *) ^link(Map | https://inn.example/map#top) ^link(*1)"""
    bot = load_script(tmp_path, script)
    reply = bot.respond("buy a <b>|x")
    assert reply.text == "Sure? [Yes] [No]"
    assert [(m["text"], m["postback"]) for m in reply.media] == [
        ("Yes", "Yes"),
        ("No", "keep a <b>|x"),
    ]
    assert [(a["type"], a["name"], a["text"]) for a in reply.actions] == [
        ("oob", "give", "a <b>|x")
    ]
    urls = [link["url"] for link in bot.respond("open javascript:go").media]
    assert urls == ["https://inn.example/map#top", ""]


def test_a_later_rule_reads_why_a_call_failed(tmp_path):
    script = """topic: ~T (*)
        u: (roll NEXT *) ^set(tried true) ^service(roll *1) ^if($die>3 | You win. | You lose.)
        u: (roll AND $service_error) No dice: ^get(service_error)."""
    bot = load_script(tmp_path, script, services={"roll": lambda f: {"die": int(f["input"])}})
    assert talk(bot, "roll x") == ["No dice: it raised ValueError."]
    assert bot.predicates() == {}
    assert talk(bot, "roll 4", "roll 3") == ["You win.", "You lose."]
    assert talk(Bot.load(tmp_path), "roll 4") == ["No dice: it is not among those allowed."]


@pytest.mark.parametrize(("answer", "reply"), [(str, "Passed on."), (int, "Try later.")])
def test_a_rule_can_take_the_whole_message(tmp_path, answer, reply):
    asked = []

    def desk(fields):
        asked.append(fields["input"])
        answer(fields["input"])

    script = "topic: ~T (*)\nu: (*) ^service(desk ^message()) Passed on.\nu: (*) Try later."
    message = "Hello. I was charged twice. Please ring me."
    bot = load_script(tmp_path, script, services={"desk": desk})
    assert (bot.respond(message).text, asked) == (reply, [message])


def test_a_rule_that_fails_gives_the_message_back(tmp_path):
    bot = load_script(tmp_path, "topic: ~T (*)\nu: (*) ^message() ^fail()\nu: (*) [*1]")
    assert talk(bot, "One. Two.") == ["[One] [Two]"]


def test_a_capture_in_a_link_is_encoded(tmp_path):
    write_bot(tmp_path, {"a.chatl": "topic: ~A (*)\nu: (find NEXT *) ^link(Results | /s?q=*1)"})
    assert Bot.load(tmp_path).respond("find a&b=c").media[0]["url"] == "/s?q=a%26b%3Dc"
