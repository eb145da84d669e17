import pytest

from dinah.interpreter import Bot
from dinah.interpreter.engine import Engine
from dinah.knowledge.errors import BotError
from support.bots import aiml, talk, write_bot
from support.scripts import bot_of, engine_of, first_turn, mutations, paragraphs, saved_forms

SAMPLE = """CALL-ME.
^CALL ME
^CAFÉ (AU LAIT|NOIR)[ ]+$
---->
+~nullify(setname(subsent(input_string, 3, 3))) +
+~randomsent() +
<b>Olé</b> .
+~ifeq(that(), 'X') + +~sr('heron') + +~elsneq() + Olé +~endai() +.
+~endai() +
+~getname() +.

The heron <a href="/+~star(input_string, 'A+') +">wades</a>.

^TELL
-->
+~narration() + One. Two. +~search(star2()) + +~endai() +
"""


@pytest.mark.parametrize(
    ("paragraph", "line", "severity", "message"),
    [
        ("A\n-->\nx\n+~getnam() +", 4, "error", "function 'getnam'; did you mean getname?"),
        ("A\n-->\n+~tail('a') +", 3, "error", "tail() takes 2 arguments, not 1"),
        ("A\n-->\n+~ifeq('a') + +~endai() +", 3, "error", "ifeq() takes 2 arguments"),
        ("A\n-->\n+~sr(input) +", 3, "error", "unknown name 'input'"),
        ("A\n-->\n+~getname +", 3, "error", "write getname(...)"),
        ("A\n-->\n+~sr('x) +", 3, "error", "is not closed"),
        ("A\n-->\n+~sr(that() +", 3, "error", "the ')' of sr("),
        ("A\n-->\nx\n+~randomsent() +\na.", 4, "error", "randomsent() block is not closed"),
        ("A\n-->\n+~endai() +", 3, "error", "closes no block"),
        ("A\n-->\n+~elsneq() +", 3, "error", "inside ifeq()"),
        ("A\n-->\n+~sr(endai()) +", 3, "error", "cannot be an argument"),
        ("A\n-->\n+~star(that(), '(') +", 3, "error", "in star(): bad pattern"),
        ("A\n-->\n+~" + "sr(" * 5000, 3, "error", "calls are nested more than 100"),
        ("A\n-->\n" + "+~narration() +" * 5000, 3, "error", "blocks are nested more than 100"),
        ("N.\nA\n(B\n-->\nx", 3, "error", "bad pattern: missing )"),
        ("A(?!B)\n-->\nx", 1, "error", "look-around"),
        ("(A{1000}){1000}\n-->\nx", 1, "error", "bad pattern"),
        ("^YUH$\n-->\nx", 1, "warning", "ends with a space"),
        ("^I'M IN\n-->\nx", 1, "warning", 'holds no "\'"'),
        ("^GOOD\n-->\nx", 1, "warning", "replaces the rule at a.alice:1"),
        ("A\n-->", 2, "warning", "no template"),
        ("A.\n-->\nx", 2, "warning", "no pattern"),
        ("A ----> x", 1, "warning", "this arrow is text"),
        ("A\n-->\n+~that() x", 3, "warning", "does not end with '+'"),
        ("A\n-->\n+~randpar('JOKES') +", 3, "warning", "no text file 'JOKES'"),
        ("A\n-->\n+~sr('zzz') +", 3, "warning", "reaches no rule"),
        ("A\n-->\n+~sr('a') +", 3, "warning", "in the cycle"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_placed_and_costs_only_its_paragraph(
    tmp_path, paragraph, line, severity, message
):
    text = f"^GOOD\n-->\nx\n\n{paragraph}\n\n^LATER\n-->\nx"
    engine = engine_of(tmp_path, {"a.alice": text})
    (problem,) = engine.lint()
    assert (problem.file, problem.line, problem.severity) == ("a.alice", line + 4, severity)
    assert message in problem.message
    assert first_turn(engine, "good. later").reply.text == "x x"


def test_all_knowledge_chooses_the_files_and_their_order(tmp_path):
    files = {f"knowledge/{name}": paragraphs({"^HI": name}) for name in ("A.AIML", "B", "C.alice")}
    engine = engine_of(tmp_path, {**files, "knowledge/all_knowledge": "b\nknowledge/a.aiml\nD\n"})
    assert first_turn(engine, "hi").reply.text == "A.AIML"
    assert [(p.file, p.line, p.kind) for p in engine.lint()] == [
        ("knowledge/A.AIML", 1, "duplicate"),
        ("knowledge/C.alice", 1, "side file"),
        ("knowledge/all_knowledge", 3, "side file"),
    ]


def test_text_is_claimed_only_where_there_are_no_other_rules(tmp_path):
    notes = {"notes.txt": "Herons wade.", "README": "Herons read.", "LICENSE.txt": "Herons own."}
    assert set(talk(bot_of(tmp_path, notes), *["heron"] * 10)) == {"Herons wade."}
    assert talk(Bot.load(tmp_path / "notes.txt"), "heron") == ["Herons wade."]
    files = {"a.aiml": aiml({"HI": "x"}), "empty.aiml": "\n"}
    assert engine_of(tmp_path, files).brain.languages == ["aiml"]


@pytest.mark.parametrize("name", ["README.txt", "COPYING", "sets/birds.txt", "properties.txt"])
def test_paperwork_and_side_files_are_no_bot(tmp_path, name):
    with pytest.raises(BotError, match="holds no rules"):
        bot_of(tmp_path, {name: "Herons wade."})


@pytest.mark.parametrize("rules", [{"a.alice": "Hi."}, {"a.aiml": aiml({"HI": "x"})}])
def test_the_trailer_is_sanitized(tmp_path, rules):
    trailer = {"TRAILER.HTML": "<P onclick=x()>Ours<script>y()</script>"}
    assert engine_of(tmp_path, rules | trailer).trailer_html == "<p>Ours</p>"


@pytest.mark.parametrize("data", saved_forms(SAMPLE), ids=range(6))
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    engine = engine_of(tmp_path, {"KNOW.AIML": data})
    assert engine.lint() == []
    assert first_turn(engine, "Call me Bo. Café noir. Herons").reply.responses == [
        "Olé Bo.",
        "Olé.",
        "The heron wades.",
    ]


def test_no_damage_crashes_the_reader_or_a_turn(tmp_path):
    write_bot(tmp_path, {"keep.alice": paragraphs({"^STILL THERE": "Yes."})})
    pieces = [
        *"+~()',.<>&\\[{*\n\0\U0001fffe\ufdd0",
        "\n\n",
        "\n-->\n",
        "+~endai() +",
        "<!--",
        "&#",
    ]
    for data in mutations(SAMPLE, pieces, 300):
        engine = Engine.load(tmp_path, overlay={"a.alice": data})
        assert all(problem.line >= 1 for problem in engine.lint())
        first_turn(engine, "call me Bo. tell heron. a heron", trace=True)
        assert first_turn(engine, "still there").reply.text == "Yes."
        engine.close()
