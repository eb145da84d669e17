import pytest

from dinah.interpreter import Bot
from dinah.interpreter.engine import Engine
from dinah.knowledge.clients.records import ClientRecord
from dinah.knowledge.store import FileStore
from support.bots import aiml, talk
from support.scripts import bot_of, engine_of, first_turn, mutations, saved_forms

SCRIPT = r"""greeting = "Café's open."
otherwise = ["Mm.", "Ah."]

[[rule]]
pattern = '''\bi(?:'ve| have) (a )?(?P<thing>.*)'''
replies = ["Since when, {thing}?", "{{{0} {1}}}"]

[[rule]]
pattern = '\bour (.*)'
replies = "Which {}?"
memory = "Back to {0}."

[[rule]]
pattern = '\bfire\b'
replies = ["Run!"]
rank = 3
"""


def listener(folder, files=None, **options):
    return bot_of(folder, {"a.eliza.toml": SCRIPT, **(files or {})}, **options)


@pytest.mark.parametrize(
    ("said", "replies"),
    [
        (["I’ve lost (my) KEYS", "i have a cat"], ["Since when, lost (your) keys?", "{a cat}"]),
        (["i have fire"], ["Run!"]),
        (["Oh; our cat！Fire"], ["Which cat?"]),
        (["x", "", "x"], ["Mm.", "Ah.", "Mm."]),
        (["our {0.__class__}"], ["Which {0?"]),
        (
            ["fire in our shed", "Fire, our barn", "x", "x", "x"],
            ["Run!", "Run!", "Back to shed.", "Back to barn.", "Mm."],
        ),
    ],
)
def test_a_conversation(tmp_path, said, replies):
    assert talk(listener(tmp_path), *said) == replies


def test_a_scripts_table_replaces_the_english_one(tmp_path):
    table = '[reflect]\n"You are" = "I am"\nyou = "me"\n'
    bot = bot_of(tmp_path, {"a.eliza.toml": SCRIPT + table})
    assert talk(bot, "our my you are you") == ["Which my I am me?"]


def test_counters_and_memories_are_per_client_and_outlast_a_restart_and_an_edit(tmp_path):
    with FileStore(tmp_path / "data") as store:
        talk(listener(tmp_path / "bot", store=store), "x", "i have our cat")
    edited = SCRIPT.replace("[[rule]]", "[[rule]]\npattern = 'new'\nreplies = ['N']\n[[rule]]", 1)
    with FileStore(tmp_path / "data") as store:
        bot = listener(tmp_path / "bot", {"a.eliza.toml": edited}, store=store)
        assert talk(bot, "x", client="other") == ["Mm."]
        assert talk(bot, "x", "x", "i have tea") == ["Back to cat.", "Ah.", "{ tea}"]


def test_the_trace_shows_the_three_steps(tmp_path):
    (step,) = listener(tmp_path).respond("Well, our dog bit me.", trace=True).trace
    assert (step.pattern, step.line, step.captures) == (r"\bour (.*)", 9, ["dog bit me"])
    assert step.details == {
        "phrase": "our dog bit me",
        "reflected": "dog bit me → dog bit you",
        "reply_frame": "Which {}?",
        "remembered": "Back to dog bit you.",
    }


def test_a_rule_is_explained(tmp_path):
    engine = engine_of(tmp_path, {"a.eliza.toml": SCRIPT})
    (rule,) = first_turn(engine, "fire").rules
    assert "matches" in engine.explain(rule, ClientRecord(), "our cat, a fire")
    assert "['a', 'fir']" in engine.explain(rule, ClientRecord(), "A, fir")


def test_in_a_mixed_bot_a_catch_all_waits_for_every_specific_rule(tmp_path):
    files = {
        "a.eliza.toml": SCRIPT + "[[rule]]\npattern = '(.+)'\nreplies = ['{0}?']",
        "a.aiml": aiml({"HI": "Hello.", "FIRE": "Where?", "*": "Eh?"}),
        "bot.toml": "languages = ['eliza']",
    }
    bot = bot_of(tmp_path, files)
    reply = bot.respond("Hi. Fire! I've tea.")
    assert (reply.text, reply.fallback) == ("Hello. Run! Since when, tea?", False)
    reply = bot.respond("zzz")
    assert (reply.text, reply.fallback) == ("zzz?", True)


def test_a_slow_pattern_is_stopped_and_named(tmp_path):
    script = "[[rule]]\npattern = '^(a|aa|a?a)+\\1$'\nreplies = ['x']"
    engine = engine_of(tmp_path, {"a.eliza.toml": script})
    outcome = first_turn(engine, "a" * 200 + "b")
    assert outcome.change is None
    assert "at a.eliza.toml:2 is too slow" in outcome.notes[0]
    assert [(problem.line, problem.kind) for problem in engine.lint()] == [(2, "slow pattern")]


@pytest.mark.parametrize(
    ("rule", "line", "severity", "message"),
    [
        ("pattern = '(a'\nreplies = ['x']", 1, "error", "bad pattern: missing )"),
        ("pattern = '(a)'\nreplies = ['{1}']", 2, "error", "the pattern has 1 group"),
        ("pattern = '(a)'\nreplies = ['{0.real}']", 2, "error", "uses {0.real}"),
        ("pattern = 'a'\nreplies = ['{']", 2, "error", "write {{"),
        ("pattern = 'a'\nreplies = []", 2, "error", "one or more texts"),
        ("pattern = 'a'\nreply = ['x']", 2, "error", "a rule has no 'reply'"),
        ("replies = ['x']", 0, "error", "no `pattern`"),
        ("pattern = 'a'\nreplies = ['x']\nrank = 'high'", 3, "error", "must be a number"),
        ("pattern = 'a'\nreplies = ['x']\notherwise = ['y']", 3, "error", "before the first"),
        ('pattern = "\\ba"\nreplies = ["x"]', 1, "error", "is a backspace"),
        ("pattern = '((a{999}){999}){999}'\nreplies = ['x']", 1, "error", "counted repeats"),
        ("pattern = 'I am'\nreplies = ['x']", 1, "warning", "lower-case"),
        ("pattern = 'why\\?'\nreplies = ['x']", 1, "warning", "cut at '?'"),
        ("pattern = 'last'\nreplies = ['x']\nrank = -1", 1, "warning", "duplicate"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_placed_and_costs_only_its_rule(tmp_path, rule, line, severity, message):
    script = f"[[rule]]\n{rule}\n[[rule]]\npattern = 'last'\nreplies = ['Fine.']"
    engine = engine_of(tmp_path, {"a.eliza.toml": script})
    (problem,) = engine.lint()
    assert (problem.file, problem.line, problem.severity) == ("a.eliza.toml", line + 1, severity)
    assert message in problem.message
    assert first_turn(engine, "last").reply.text == "Fine."


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ('\nx = "\\w"\n', "single quotes"),
        ("\notherwize = ['x']", "did you mean otherwise?"),
        ("\n[rule]\npattern = 'a'", "two pairs of brackets"),
        ("\nx = " + "[" * 100_000, "not valid TOML"),
    ],
    ids=range(4),
)
def test_a_fault_outside_the_rules_is_placed(tmp_path, script, message):
    (problem,) = engine_of(tmp_path, {"a.eliza.toml": script}).lint()
    assert (problem.line, problem.severity) == (2, "error")
    assert message in problem.message


@pytest.mark.parametrize(
    "data", [*saved_forms(SCRIPT), SCRIPT.replace(" =", "\xa0=")], ids=range(7)
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    engine = engine_of(tmp_path, {"a.eliza.toml": data})
    assert (engine.lint(), engine.settings.greeting) == ([], "Café's open.")
    assert first_turn(engine, "I have my tea").reply.text == "Since when, your tea?"


def test_no_damage_crashes_the_reader_or_a_turn(tmp_path):
    pieces = [*"()[]{}*?|\\'\"=\n", "(?R)", "{9}", "rule = [1]\n", "[reflect]\n' ' = 'x'\n"]
    for data in mutations(SCRIPT, pieces, 300):
        engine = Engine.load(tmp_path, overlay={"a.eliza.toml": data})
        assert all(problem.line >= 1 for problem in engine.lint())
        for text in ("i have our fire", "i've a cat", ""):
            assert first_turn(engine, text, trace=True).reply.responses
        engine.close()


def test_the_bundled_bot_is_clean():
    assert Engine.load("eliza").lint() == []


@pytest.mark.parametrize(
    ("said", "part"),
    [
        ("Hello, I am sad", "It is hard to be sad."),
        ("Hello", "Where would you like to begin?"),
        ("I think you are tired of me", "think I am tired of you?"),
        ("Are you a person?", "a program"),
        ("My cat is old. I want to die.", "crisis line"),
        ("मलाई मेरो किताब चाहियो।", "तपाईंको किताब पाए"),
        ("बस आयो", "म सुन्दै छु।"),
        ("The bus came", "I'm listening."),
    ],
)
def test_the_bundled_bot_listens(said, part):
    assert part in Bot.load("eliza").respond(said).text


def test_the_bundled_listener_does_not_put_being_before_a_participle():
    assert talk(Bot.load("eliza"), "I'm feeling odd today", "I am moving house") == [
        "What sets it off, when you feel odd today?",
        "What is it like for you, moving house?",
    ]
