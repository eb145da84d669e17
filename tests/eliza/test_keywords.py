import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.interpreter.engine import Engine
from dinah.interpreter.languages.eliza.decomposition import Decomposition, memory_rule_for
from dinah.knowledge.clients.records import ClientRecord
from dinah.knowledge.store import FileStore
from support.bots import aiml, talk, write_bot
from support.scripts import bot_of, engine_of, first_turn, mutations, saved_forms

GARDEN = """(Welcome to the café garden.)
START ; a comment (
(ME = YOU)
(ROSE DLIST(/PLANT RED))
(FERN DLIST(/ PLANT))
(MY = YOUR 2
  ((0 YOUR 0 (/PLANT) 0) (WATER THE 4) (PRUNE THE 4))
  ((0 YOUR 0) (SO YOUR 3)))
(RAIN 5 ((0 (*COLD WARM) RAIN 1 0) (2 ON 4) (NEWKEY) (=SUN)) (=SUN))
(SUN ((0) (WEAR A HAT)))
(SHINE (= SUN))
(IT'S ((IT'S 0) (PRE (MY YOUR 2) (=MY))))
(FROST ((FROST) (BRR)))
(MEMORY MY (0 YOUR 0 = ZERO 3) (0 YOUR 0 = ONE 3) (0 YOUR 0 = TWO 3) (0 YOUR 0 = THREE 3))
(NONE ((0) (DIG ON) (WEED ON)))
()
"""


def garden(folder, files=None, **options):
    return bot_of(folder, {"garden.eliza": GARDEN, **(files or {})}, **options)


@pytest.mark.parametrize(
    ("said", "replies"),
    [
        (
            ["my old rose", "my fern", "my fern"],
            ["WATER THE ROSE", "PRUNE THE FERN", "WATER THE FERN"],
        ),
        (["Well; my cat bit me, but why?"], ["SO YOUR CAT BIT YOU"]),
        (["odd but my “cat” but not"], ["SO YOUR CAT"]),
        (["sun and my cat"], ["SO YOUR CAT"]),
        (["frost shine", "shine frost"], ["HMMM", "WEAR A HAT"]),
        (["my cold rain fell"] * 3, ["COLD ON FELL", "SO YOUR COLD RAIN FELL", "WEAR A HAT"]),
        (["warm rain fell"] * 2, ["WARM ON FELL", "DIG ON"]),
        (["rain"], ["WEAR A HAT"]),
        (["It’s a rose"], ["WATER THE ROSE"]),
        (["a frost"] * 4, ["HMMM", "GO ON , PLEASE", "I SEE", "PLEASE CONTINUE"]),
        (["none", "", "memory"], ["DIG ON", "WEED ON", "DIG ON"]),
        (["my kids", "x", "x", "x"], ["SO YOUR KIDS", "DIG ON", "ONE KIDS", "WEED ON"]),
    ],
)
def test_a_conversation(tmp_path, said, replies):
    assert talk(garden(tmp_path), *said) == replies


def test_the_hash_of_the_last_word():
    words = ("HERE", "KIDS", "TIME", "GLOUCESTERSHIRE")
    assert list(map(memory_rule_for, words)) == [3, 1, 0, 2]


def test_counters_and_memories_are_per_client_and_survive_a_restart(tmp_path):
    with FileStore(tmp_path / "data") as store:
        talk(garden(tmp_path / "bot", store=store), "my rose is here", "x")
    with FileStore(tmp_path / "data") as store:
        bot = garden(tmp_path / "bot", store=store)
        assert talk(bot, "x", "x", "x", client="other") == ["DIG ON", "WEED ON", "DIG ON"]
        assert talk(bot, "x", "my rose", "x") == ["THREE ROSE IS HERE", "PRUNE THE ROSE", "WEED ON"]


def test_the_queue_cannot_fill_the_record(tmp_path):
    replies = talk(garden(tmp_path), *["my " + "x" * 4000] * 100)
    assert replies[-1].startswith("SO YOUR X")


def test_the_trace_shows_each_step(tmp_path):
    reply = garden(tmp_path).respond("Oh, my cat bit me", trace=True)
    (step,) = reply.trace
    assert (step.pattern, step.line) == ("MY (0 YOUR 0)", 8)
    assert step.captures == ["", "YOUR", "CAT BIT YOU"]
    assert step.details.pop("remembered").endswith("CAT BIT YOU")
    assert step.details == {
        "phrase": "YOUR CAT BIT YOU",
        "keyword": "MY",
        "reflected": "MY → YOUR, ME → YOU",
        "reply_frame": "(SO YOUR 3)",
    }
    linked = garden(tmp_path).respond("shine", trace=True)
    assert [step.pattern for step in linked.trace] == ["SHINE (=SUN)", "SUN (0)"]


def test_stock_replies_are_fallbacks(tmp_path):
    bot = garden(tmp_path)
    said = ("my cat", "x", "x", "a frost", "shine")
    assert [bot.respond(text).fallback for text in said] == [False, True, True, True, False]


def test_the_greeting_gives_way_to_the_settings(tmp_path):
    assert engine_of(tmp_path, {"a.eliza": GARDEN}).settings.greeting.startswith("Welcome to")
    assert engine_of(tmp_path, {"bot.toml": "greeting = 'Hi'"}).settings.greeting == "Hi"


def test_a_rule_is_explained(tmp_path):
    engine = engine_of(tmp_path, {"a.eliza": GARDEN})
    rules = {rule.pattern: rule for rule in engine.brain.rules()}
    for pattern, text, verdict in [
        ("SUN (0)", "shine", "matches"),
        ("SUN (0)", "my cat", "no keyword that leads to SUN"),
        ("FROST (FROST)", "a frost", "does not fit (FROST)"),
        ("NONE (0)", "sun", "has the keyword SUN"),
    ]:
        assert verdict in engine.explain(rules[pattern], ClientRecord(), text)


def test_in_a_mixed_bot_it_answers_each_sentence_as_typed(tmp_path):
    rules = {"HI": "Hello.", "* FROST": "Cold.", "VIA *": "<srai>my <star/></srai>", "*": "Eh?"}
    files = {"a.aiml": aiml(rules), "normal.txt": '" it\'s "," it is "'}
    bot = garden(tmp_path, files | {"bot.toml": "languages = ['eliza']"})
    reply = bot.respond("Hi. It's a rose! A frost. Via cat. Frost again")
    assert reply.responses == [
        "Hello.",
        "WATER THE ROSE",
        "Cold.",
        "SO YOUR CAT",
        "I SEE",
    ]


@pytest.mark.parametrize(
    "rules",
    [
        "(A (=A))",
        "(A ((0) (=B))) (B (=A))",
        "(A ((0) (PRE (1 1) (=A))))",
        "(A ((0) (PRE (1 X) (=A))))",
        "(A ((0) (NEWKEY))) (NONE ((0) (NEWKEY)))",
    ],
)
def test_a_script_that_never_ends_is_stopped(tmp_path, rules):
    outcome = first_turn(engine_of(tmp_path, {"a.eliza": f"() {rules}"}), "a")
    assert outcome.change is None
    assert "in the cycle" in outcome.notes[0]


def test_many_wildcards_do_not_blow_up(tmp_path):
    bot = bot_of(tmp_path, {"a.eliza": f"() (A (({'0 A ' * 30} B) (NO)) ((0) (YES)))"})
    assert talk(bot, "a " * 1000) == ["YES"]


def by_backtracking(terms, words):
    if not terms:
        return None if words else ()
    term = terms[0]
    lengths = range(len(words) + 1) if term == 0 else [term if isinstance(term, int) else 1]
    for length in lengths:
        fits = length <= len(words) and (isinstance(term, int) or words[0] in term)
        if fits and (rest := by_backtracking(terms[1:], words[length:])) is not None:
            return ("".join(f"{word} " for word in words[:length]), *rest)
    return None


@pytest.fixture(scope="module")
def engine():
    return Engine.load("eliza")


@given(
    st.lists(st.sampled_from([0, 0, 1, 2, ["A"], ["."], ["A", "AB"], []]), max_size=6),
    st.lists(st.sampled_from(["A", "AB", "."]), max_size=7),
)
def test_decomposition_agrees_with_backtracking(engine, terms, words):
    turn = engine.blank_turn()
    turn.steps = 10**9
    clause = "".join(f"{word} " for word in words)
    assert Decomposition(terms).parts(turn, clause) == by_backtracking(terms, words)


@pytest.mark.parametrize(
    ("rule", "line", "severity", "message"),
    [
        ("(A\n  ((0) (X))", 1, "error", "never closed"),
        ("(A\n  ((0) (X))))", 2, "error", "closes no '('"),
        ("oops", 1, "error", "'oops' stands outside"),
        ("(" * 5000, 1, "error", "nested more than"),
        ("(A B)", 1, "error", "found 'B'"),
        ("(A\n ((0 A)\n (X 3)))", 3, "error", "uses part 3, but its pattern has 1 to 2"),
        ("(A ((0)))", 1, "error", "expected ((PATTERN) (REPLY)...)"),
        ("(A ((0 (B C)) (X)))", 1, "error", "expected (* WORDS) or (/ WORDS)"),
        ("(A ((0) (PRE (X))))", 1, "error", "expected (PRE"),
        ("(A (=))", 1, "error", "a link names one keyword"),
        ("(MEMORY LAST (0 = X))", 1, "error", "needs 4 rules, not 1"),
        ("(A\n (=LASTT))", 2, "warning", "leads to no keyword; did you mean LAST?"),
        ("(A (((/T)) (X)))", 1, "warning", "no word has the tag /T"),
        ("(A (=B))\n(B ((0) (=A)))", 1, "warning", "never end: A -> B -> A"),
        ("(A ((0) (X))\n ((A) (Y)))", 2, "warning", "never fires"),
        ("(A = B)\n(A = C)", 2, "warning", "duplicate"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_placed_and_costs_only_its_rule(tmp_path, rule, line, severity, message):
    script = f"(HI)\n{rule}\n(LAST ((0) (FINE)))\n(NONE ((0) (EH)))"
    engine = engine_of(tmp_path, {"a.eliza": script})
    (problem,) = engine.lint()
    assert (problem.file, problem.line, problem.severity) == ("a.eliza", line + 1, severity)
    assert message in problem.message
    assert first_turn(engine, "last").reply.text == "FINE"


@pytest.mark.parametrize("data", [*saved_forms(GARDEN), GARDEN.lower()], ids=range(7))
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    engine = engine_of(tmp_path, {"A.ELIZA": data})
    assert engine.lint() == []
    assert "café" in engine.settings.greeting
    assert first_turn(engine, "it's a fern").reply.text == "WATER THE FERN"


def test_no_damage_crashes_the_reader_or_a_turn(tmp_path):
    write_bot(tmp_path, {"bot.toml": "[limits]\nsteps = 2000"})
    pieces = [*"()=;*/0\n", " 9999 ", "()", "NEWKEY", "PRE", "DLIST", "MEMORY", "NONE", "²"]
    for data in mutations(GARDEN, pieces, 300):
        engine = Engine.load(tmp_path, overlay={"a.eliza": data})
        assert all(problem.line >= 1 for problem in engine.lint())
        for text in ("it's my rose", "cold rain fell", "shine", ""):
            assert first_turn(engine, text, trace=True).reply.responses
        engine.close()
