import subprocess
import sys

import pytest

from dinah.interpreter import Bot
from dinah.interpreter.engine import Engine
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord
from dinah.knowledge.store import FileStore
from support.bots import aiml, talk, write_bot
from support.chatl import load_script

SCRIPT = """
topic: ~TEA (tea kettle)
g: Tea came from China.
  a: (why) It grew there.
g: Milk goes in last.
?: (price) Two pounds.
  a: (why) Rents.
    b: (really) Really.
  a: (cheap) I know.
s: (price) Prices rise.
u: (hot AND %current) Still hot.
u: (hot) Hot tea.
u: (change) Coffee, then. ^topic(~coffee)

topic: ~COFFEE (coffee bean cup)
g: Coffee came from Ethiopia.
u: (price) Three pounds.
u: (roast) Dark.

topic: ~GRUNT ()
g: Hm.
"""


@pytest.fixture
def bot(tmp_path):
    return load_script(tmp_path, SCRIPT)


def test_a_topic_is_entered_by_keyword_and_stays_current(bot):
    said = talk(bot, "price?", "tea price?", "price?", "The price.")
    assert said == ["Hm.", "Two pounds.", "Two pounds.", "Prices rise."]


def test_the_current_topic_comes_before_a_named_one(bot):
    said = talk(bot, "hot tea", "coffee price?", "coffee roast", "price?")
    assert said == ["Hot tea.", "Two pounds.", "Dark.", "Three pounds."]


def test_most_keywords_win_and_then_file_order(bot):
    assert talk(bot, "tea or a cup of coffee price?", client="a") == ["Three pounds."]
    assert talk(bot, "coffee coffee or tea price?", client="b") == ["Two pounds."]
    assert talk(bot, "tea kettle coffee roast", client="c") == ["Dark."]


def test_current_is_tested_before_the_topic_is_entered(bot):
    assert talk(bot, "hot tea", "hot") == ["Hot tea.", "Still hot."]


def test_follow_ups_nest_and_lapse(bot):
    said = talk(bot, "tea price?", "why", "really", "tea price?", "hot", "cheap")
    assert said[1:3] == ["Rents.", "Really."]
    assert said[-1] == "Hm. Tea came from China."
    assert talk(bot, "why", "why") == ["It grew there.", "Hm. Milk goes in last."]


def test_follow_ups_in_an_input_of_several_sentences(bot):
    assert talk(bot, "Tea price? Why?", "Hot. Really?") == [
        "Two pounds. Rents.",
        "Still hot. Really.",
    ]


def test_a_rule_can_ask_whether_its_sentence_is_the_last(tmp_path):
    bot = load_script(tmp_path, "topic: ~T (ok)\nu: (%last) Done.\nu: (ok) And?")
    assert talk(bot, "OK. OK.", "OK") == ["And? Done.", "Done."]


def test_gambits_are_used_up_for_each_client_and_grunts_are_not(bot):
    assert talk(bot, "tea", "coffee", "oh", "tea", "oh") == [
        "Hm. Tea came from China.",
        "Hm. Coffee came from Ethiopia.",
        "Hm.",
        "Hm. Milk goes in last.",
        "Hm.",
    ]
    reply = bot.respond("tea", "bob")
    assert (reply.text, reply.fallback) == ("Hm. Tea came from China.", True)
    assert not bot.respond("why", "bob").fallback


def test_the_topic_command(bot):
    assert talk(bot, "change the tea", "price?") == ["Coffee, then.", "Three pounds."]


def test_every_grunt_can_be_said(tmp_path):
    bot = load_script(tmp_path, "topic: ~grunt ()\n?: () Eh?\ng: Hm.\ng: ^fail()\ng: Ah.")
    assert set(talk(bot, *["grunt"] * 20)) == {"Hm.", "Ah."}
    assert talk(bot, "what?") == ["Eh?"]


def test_a_general_topic_is_always_open_and_never_current(tmp_path):
    bot = load_script(tmp_path, SCRIPT + "topic: ~ANY (*)\nu: (*) Eh?\nu: (hello hot) Hello.")
    assert talk(bot, "hot tea", "hello", "hot") == ["Hot tea.", "Hello.", "Still hot."]
    reply = bot.respond("zzz")
    assert (reply.text, reply.fallback) == ("Eh?", True)


def test_a_client_keeps_their_place_through_a_restart_and_an_edit(tmp_path):
    with FileStore(tmp_path / "data") as store:
        talk(load_script(tmp_path / "bot", SCRIPT, store=store), "tea")
    edited = SCRIPT.replace("g: Tea came", "u: (urn) An urn.\ng: Tea came")
    with FileStore(tmp_path / "data") as store:
        bot = load_script(tmp_path / "bot", edited, store=store)
        assert talk(bot, "why", "oh", "tea") == [
            "It grew there.",
            "Hm. Milk goes in last.",
            "Hm.",
        ]
    with FileStore(tmp_path / "data") as store:
        bot = load_script(tmp_path / "bot", "topic: ~GRUNT ()\ng: Gone.", store=store)
        assert talk(bot, "why") == ["Gone."]


def test_the_stored_state_of_this_release_still_reads(tmp_path):
    state = {
        "chatl topic": "~TEA",
        "chatl said ~TEA": ["05b39be7"],
        "chatl follow-ups": [1, [0, "~TEA", "05b39be7"]],
    }
    engine = Engine.load(write_bot(tmp_path, {"bot.chatl": SCRIPT}))
    record = ClientRecord(turns=1, state=state)
    assert engine.run(record, TurnRequest("why", "ann")).reply.text == "It grew there."
    assert engine.run(record, TurnRequest("oh", "ann")).reply.text == "Hm. Milk goes in last."


def test_other_languages_come_between_responders_and_grunts(tmp_path):
    rules = {"TEA": "From AIML.", "KETTLE PRICE": "Hidden.", "COST": "<srai>tea price?</srai>"}
    bot = Bot.load(write_bot(tmp_path, {"a.chatl": SCRIPT, "b.aiml": aiml(rules | {"*": "Eh?"})}))
    assert talk(bot, "tea", "zzz", "kettle price?", "cost", "tea", "why") == [
        "From AIML.",
        "Hm.",
        "Two pounds.",
        "Two pounds.",
        "From AIML.",
        "Hm. Tea came from China.",
    ]


def test_the_trace_names_the_rule_and_how_it_was_reached(bot):
    bot.respond("tea price?")
    [step] = bot.respond("Why?", trace=True).trace
    assert (step.language, step.file, step.line) == ("chatl", "bot.chatl", 7)
    assert (step.pattern, step.that, step.topic) == ("a: (why)", "Two pounds.", "~TEA")
    assert step.details == {
        "reached as": "a follow-up",
        "sentence": "a why question, present tense",
    }


@pytest.mark.parametrize(
    ("line", "text", "explanation"),
    [
        (6, "tea price?", "The rule matches this input."),
        (6, "tea price", "the input is a statement, and the rule answers questions"),
        (6, "tea?", "'TEA' has no price"),
        (6, "price?", "the topic ~TEA is not current, and the input has none of its keywords"),
        (7, "why", "it follows 'Two pounds.', which was not just said"),
        (11, "hot tea", "'HOT TEA' fails the test %current"),
    ],
)
def test_explanations(tmp_path, line, text, explanation):
    engine = Engine.load(write_bot(tmp_path, {"bot.chatl": SCRIPT}))
    [rule] = [rule for rule in engine.brain.rules() if rule.line == line]
    assert explanation in engine.explain(rule, ClientRecord(), text)


@pytest.mark.parametrize(("line", "text"), [(5, "oh"), (6, "price?"), (8, "really")])
def test_a_sample_is_tried_in_its_rule_s_context(tmp_path, line, text):
    engine = Engine.load(write_bot(tmp_path, {"bot.chatl": SCRIPT}))
    [rule] = [rule for rule in engine.brain.rules() if rule.line == line]
    record = engine.responders["chatl"].record_for(rule)
    assert engine.run(record, TurnRequest(text, "ann")).rules[-1].line == line


@pytest.mark.parametrize(
    ("files", "unwanted"),
    [
        ({"bot.chatl": SCRIPT}, ["numpy", "lemminflect"]),
        ({"bot.aiml": aiml({"*": "Eh?"})}, ["dinah.knowledge.english.lexicon"]),
    ],
)
def test_a_bot_imports_only_what_it_needs(tmp_path, files, unwanted):
    program = (
        "import sys; from dinah.interpreter import Bot;"
        "Bot.load(sys.argv[1]).respond('tea'); print(*sys.modules)"
    )
    command = [sys.executable, "-c", program, write_bot(tmp_path, files)]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "dinah.interpreter.engine" in modules
    assert set(unwanted).isdisjoint(modules)
