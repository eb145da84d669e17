"""Reductions that go in a circle, and fallbacks that go through a variable."""

import pytest

from dinah.interpreter.engine import Engine
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord
from support.bots import aiml, category, load, talk, write_bot

CIRCLE = [category("GO A", "a <srai>go b</srai>"), category("GO B", "b <srai>go a</srai>")]
WIDER = [category("GO *", "wider"), category("*", "any")]


@pytest.mark.parametrize(
    ("earlier", "expected", "fallback"),
    [
        ([category("GO A", "old"), *WIDER], "old", False),
        ([category("GO B", "old"), *WIDER], "a old", False),
        ([category("GO A", "old"), category("GO A", "<srai>go b</srai>")], "old", False),
        (WIDER, "wider", False),
        ([category("* B", "ends in b"), category("*", "any")], "a ends in b", False),
        ([category("GO *", "<srai>go <star/></srai>"), category("^ A", "third")], "third", False),
        ([category("*", "any")], "any", True),
        ([], "That was too much for me to work out. Please try something else.", True),
    ],
)
def test_a_circle_gives_way_to_a_duplicate_and_then_to_the_next_best_rule(
    tmp_path, earlier, expected, fallback
):
    reply = load(tmp_path, earlier + CIRCLE).respond("go a")
    assert (reply.text, reply.fallback) == (expected, fallback)


def test_the_log_names_the_circle_and_no_catch_all_hides_a_runaway(tmp_path):
    rules = [*CIRCLE, category("RUN", "<srai>run</srai>"), category("*", "any")]
    engine = Engine.load(write_bot(tmp_path, {"a.aiml": aiml(rules)}))
    went_round, ran_away = (engine.run(ClientRecord(), TurnRequest(t)) for t in ("go a", "run"))
    assert went_round.notes == ["went round the circle of a.aiml:2, a.aiml:3"]
    assert (ran_away.reply.text, ran_away.change) == (engine.settings.safe_reply, None)


def test_a_rule_gives_way_only_for_the_sentence_that_circles(tmp_path):
    rules = {
        "SAY *": '<think><set name="it"><star/></set></think><srai>do <star/></srai>',
        "DO IT": "done",
        "DO *": "<srai>say <star/></srai>",
        "* THAT": "other",
    }
    assert talk(load(tmp_path, rules), "Say that. Say it.", "say it") == ["other done", "done"]


def test_a_taught_circle_gives_way_to_the_bots_own_rule(tmp_path):
    rules = {"TEACH": f"<learn>{category('HI', '<srai>hi</srai>')}</learn>", "HI": "Hello"}
    assert talk(load(tmp_path, rules), "teach", "hi") == ["", "Hello"]


KEPT = '<think><set var="x"><srai>zzz</srai></set></think>'


@pytest.mark.parametrize("catch_all", [{"*": "No idea"}, {}])
@pytest.mark.parametrize(
    ("template", "fallback"),
    [
        (KEPT + '<get var="x"/>', True),
        (KEPT + '<think><set name="y"><get var="x"/></set></think><get name="y"/>', True),
        (KEPT + '<think><get var="x"/></think>Fine', False),
        (KEPT + '<condition var="x"><li value="a"/><li>Fine</li></condition>', False),
        (KEPT + '<think><set var="x">Fine</set></think><get var="x"/>', False),
    ],
)
def test_a_stored_fallback_counts_once_it_is_spoken(tmp_path, catch_all, template, fallback):
    assert load(tmp_path, {"GO": template} | catch_all).respond("go").fallback is fallback


def test_a_listed_reply_is_a_fallback_only_when_it_stands_alone(tmp_path):
    rules = {"A": "I see.", "B": "<srai>a</srai> At nine."}
    bot = load(tmp_path, rules, {"bot.toml": '[fallbacks]\nreplies = ["I see."]'})
    assert [bot.respond(text).fallback for text in "ab"] == [True, False]
