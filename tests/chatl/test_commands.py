import pytest

from dinah.interpreter.engine import Engine
from dinah.interpreter.languages.chatl.arithmetic import calculate
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord
from support.bots import talk, write_bot
from support.chatl import load_script, needs_wordnet


def script(reply):
    return f"topic: ~T (*)\nu: (say NEXT *) {reply}\nu: (say) Next rule.\nu: (ping) Pong."


@pytest.mark.parametrize(
    ("reply", "text", "expected"),
    [
        ("^set(drink green *1) ^get(drink)!", "tea", "green tea!"),
        ("^set(drink tea) ^set(drink) [^get(drink)]", "", "[]"),
        ("^set(*1 yes) ^get(a b)", "a b", "yes"),
        ("^respond(*) ^respond(ping)", "ping", "Pong. Pong."),
        ("^random(^set(a (1 | 2))) ^get(a)", "", "(1 | 2)"),
        (r"\*1 \^get(a) \# C# :) ^_^ # a comment", "x", "*1 ^get(a) # C# :) ^_^"),
        ("*1", "x ^set(a b) ^fail() *1", "x ^set(a b) ^fail() *1"),
        ("^set(a b)", "", "Next rule."),
        ("Well ^random(^fail())", "", "Next rule."),
        ("^respond(nothing answers this)", "", "Next rule."),
        ("Now ^topic(*1)", "nowhere", "Next rule."),
        ("^calc(*1 * *1)", "four", "16"),
        ("^calc(*1*2) ^calc(2*1) ^calc(3**1) ^calc(3**2)", "5", "10 2 15 9"),
        ("^calc(*1 * 3)", "1 + 1", "6"),
        ("^calc(*1)", "(1+2)*(3+4)", "21"),
        ("^set(n 4) ^calc(^get(n) * ^calc(1 / 2))", "", "2"),
        ("It is ^calc(*1).", "cats", "Next rule."),
        ("It is ^calc(1 / *1).", "0", "Next rule."),
    ],
)
def test_replies(tmp_path, reply, text, expected):
    reply = load_script(tmp_path, script(reply)).respond(f"say {text}")
    assert (reply.text, reply.fallback) == (expected, False)


def test_random_runs_only_its_choice(tmp_path):
    bot = load_script(tmp_path, script("^set(a) ^random(one ^set(a 1) | two ^set(a 2)) ^get(a)"))
    assert set(talk(bot, *["say"] * 20)) == {"one 1", "two 2"}


def test_a_failed_rule_leaves_no_trace(tmp_path):
    source = """
topic: ~A (tea)
u: (tea) ^set(drink tea) ^topic(~C) ^respond(zzz) ^fail()
  a: (why) Because.
topic: ~C ()
g: A gambit.
topic: ~B (*)
u: (tea) Fine.
"""
    engine = Engine.load(write_bot(tmp_path, {"bot.chatl": source}))
    outcome = engine.run(ClientRecord(), TurnRequest("tea", "ann", trace=True))
    assert (outcome.reply.text, outcome.reply.fallback) == ("Fine.", False)
    assert (outcome.change.predicates, outcome.change.state) == ({}, {})
    assert [step.line for step in outcome.reply.trace] == [8]


@pytest.mark.parametrize(
    ("formula", "answer"),
    [
        ("2 + 3 * 4", "14"),
        ("10 - 3 - 2", "5"),
        ("2 ^ 3 ^ 2", "512"),
        ("-2 ** 2", "-4"),
        ("2 ^ -1", "0.5"),
        ("0.1 + 0.2", "0.3"),
        ("2 / 3", "0.6666666667"),
        ("1 / 3 * 3", "1"),
        ("1 / 4000000000000", "0.00000000000025"),
        ("7 % 4", "3"),
        ("100 - 100", "0"),
        ("1,000 x 1,000", "1000000"),
        ("twenty-one divided by seven plus a dozen", "15"),
        ("the square root of 81", "9"),
        ("15% of 200", "30"),
        ("99999999999999999999 + 1", "100000000000000000000"),
    ],
)
def test_sums(formula, answer):
    assert calculate(formula, lambda steps: None) == answer


@pytest.mark.parametrize(
    "formula",
    [
        *("", "1 +", "(1", "1)", "1 2", "1 % 0", "0 ^ -1", "(-1) ^ 0.5", "abs(1)", "1e9"),
        *("9 ^ 9 ^ 9", "10 ^ 100", "0.5 ^ 99999999999", "9 ^ 9999.5", "9" * 5000),
        *("(" * 500 + "1" + ")" * 500, "-" * 500 + "1"),
    ],
    ids=lambda formula: formula[:20],
)
def test_what_is_no_sum_or_too_large_is_refused(formula):
    with pytest.raises(ArithmeticError):
        calculate(formula, lambda steps: None)


@needs_wordnet
def test_definitions(tmp_path):
    bot = load_script(tmp_path, script("^define(*1)"))
    geese, ice_cream, unknown = talk(bot, "say geese", "say an ice cream", "say zorble")
    assert "web-footed" in geese
    assert "frozen dessert" in ice_cream
    assert "wading bird" in talk(bot, "say heron")[0]
    assert unknown == "Next rule."


@pytest.mark.parametrize("files", [{}, {"index.noun": ""}, {"index.noun": "goose n x\n"}])
def test_a_missing_or_damaged_wordnet_defines_nothing(tmp_path, monkeypatch, files):
    monkeypatch.setenv("WNSEARCHDIR", str(write_bot(tmp_path / "wordnet", files)))
    bot = load_script(tmp_path / "bot", script("^define(*1)"))
    assert talk(bot, "say goose") == ["Next rule."]


@pytest.mark.parametrize(
    ("rule", "note"),
    [
        ("(a) ^respond(a)", "in the cycle u: (a) (bot.chatl:2)"),
        ("(a) " + "^set(x ^get(x) ^get(x) x)" * 40, "more than 65536 bytes"),
        ("(a NEXT " + "(a AND a NEXT " * 8 + "a" + ")" * 8 + " NEXT a) Yes.", "steps"),
    ],
    ids=["recursion", "doubling", "slow pattern"],
)
def test_a_runaway_ends_within_the_budget(tmp_path, rule, note):
    engine = Engine.load(write_bot(tmp_path, {"bot.chatl": f"topic: ~T (a)\nu: {rule}"}))
    outcome = engine.run(ClientRecord(), TurnRequest("a " * 200, "ann"))
    assert outcome.change is None
    assert note in outcome.notes[0]


def test_many_wildcards_cost_little(tmp_path):
    source = f'topic: ~T (a)\nu: ("{"* a " * 20} b") No.\nu: ("{"* a " * 20} >") Yes.'
    assert talk(load_script(tmp_path, source), "b " + "a " * 4000) == ["Yes."]
