import random

import pytest

from dinah.interpreter.engine import Engine
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord
from support.bots import talk, write_bot
from support.chatl import load_script

SCRIPT = """\
# A comment (with an open bracket
synonym: ~drink (tea  # a comment inside
coffee)
topic: ~CAFÉ (~drink "iced tea")
#! Is the tea hot?
?: ( (hot AND NOT 'iced)
     %tense=past THEN warm )
   Very ^random(hot | hot),
   thank you.
  #! why
  a: (why) ^set(n 2) It has ^calc(^get(n) * 50) degrees.
    b: ("I want *") ^respond(*1) ^topic(~café)
g: Déjà bu.
e: (enter AND !$met) ^if($n>=2 | ^button(Tea | tea) | ^action(wave twice) ^service(bell ^message()))
u: (bill AND $n > 1) ^unset(n) ^link(Pay | /pay)
"""


def load(folder, source):
    return Engine.load(write_bot(folder, {"bot.chatl": source}))


@pytest.mark.parametrize(
    "saved",
    [
        SCRIPT.encode(),
        SCRIPT.replace("\n", "\r\n").encode("utf-8-sig"),
        SCRIPT.replace("\n", "\r").encode("cp1252"),
        SCRIPT.replace(" ", "\xa0").encode("utf-16"),
        SCRIPT.replace("  ", "\t").replace("\n", " \n\n").replace("topic:", "Topic :").encode(),
    ],
    ids=["plain", "windows", "legacy", "utf-16", "loose"],
)
def test_a_script_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert load(tmp_path, saved).lint() == []
    said = talk(load_script(tmp_path, saved), "Is the tea hot?", "why", "I want coffee")
    assert said == ["Very hot, thank you.", "It has 100 degrees.", "Déjà bu."]


def test_samples_belong_to_the_next_rule(tmp_path):
    samples = load(tmp_path, SCRIPT).brain.samples()
    assert [sample[:3] for sample in samples] == [
        ("Is the tea hot?", "bot.chatl", 6),
        ("why", "bot.chatl", 11),
    ]


@pytest.mark.parametrize(
    ("line", "severity", "message"),
    [
        ("u: (tea (milk) Open.\n  a: (why) Lost.", "error", "never closed: a ) is missing"),
        ("u: (tea)) Extra.", "error", "has a ) that closes nothing"),
        ("u: tea Bare.", "error", "u: must be followed by a pattern in parentheses"),
        ('u: ("green tea) Open.', "error", 'has a " that is never closed'),
        ("u: (tea AND) Half.", "error", "AND needs something after it"),
        ("u: (THEN tea) Half.", "error", "THEN needs something before it"),
        ("u: (%nuon) Slip.", "error", "there is no test %nuon; did you mean %noun?"),
        ("u: (%tense=later) Slip.", "error", "there is no test %tense=later"),
        ("u: (tea*) Glob.", "error", "a * stands for whole words"),
        ("u: (tea) ^clac(1)", "error", "there is no command ^clac; did you mean ^calc?"),
        ("u: (tea) ^get(name", "error", "^get( is never closed"),
        ("u: (tea) ^get()", "error", "needs something between its parentheses"),
        ("u: (tea) ^fail", "error", "^fail needs parentheses"),
        ("u: (tea) Go. ^topic(~tee)", "error", "there is no topic ~tee"),
        ("b: (why) Deep.", "error", "the follow-up b: has no a: line above it"),
        ("x: (tea) What?", "error", "there is no label x:"),
        ("topic ~U (tea)", "error", "did you mean topic:?"),
        ("topic: U (tea)", "error", "needs a name that starts with ~"),
        ("synonym: ~s (a AND b)", "error", "a list holds only words"),
        ("synonym: ~s (a) b", "error", "'b' is extra"),
        ("u: " + "(" * 5000 + ")" * 5000, "error", "nested more than 50 deep"),
        ("u: (tea) " + "^get(" * 5000, "error", "nested more than 100 deep"),
        ("u: (tea AND $gold>=) Half.", "error", "the condition on $gold is incomplete"),
        ("u: ($gold= AND tea) Half.", "error", "the condition on $gold is incomplete"),
        ("u: (tea AND $gold=>1) Slip.", "error", "'$gold=>1' is not a condition"),
        ("u: (tea AND $gold>lots) Slip.", "error", "> compares with a number"),
        ("u: (tea) ^if(gold>1 | Rich.)", "error", "'gold>1' is not a condition"),
        ("u: (tea) ^if($gold>1) Rich.", "error", "write it as ^if($condition | then"),
        ("u: (tea) ^if($a AND $b | Both.)", "error", "the condition on $a is incomplete"),
        ("u: (tea) ^if($a=1 AND $b | Both.)", "error", "^if takes one condition"),
        ("u: (tea) ^button(a | b | c)", "error", "write it as ^button("),
        ("u: (tea) ^link(Go | javascript:go)", "error", "a link's address must be"),
        ("u: (tea NEXT *) ^action(*1)", "error", "a name that is written out"),
        ("u: (tea) ^message(tea)", "error", "takes nothing"),
        ("e: (come go) Two.", "error", "an event is e: (name)"),
        ("e: (*) Any.", "error", "an event is e: (name)"),
        ("e: (come AND NOT tea) Typed.", "error", "an event is e: (name)"),
        ("u: (tea $gold>1) Either.", "warning", "a condition in a list matches by itself"),
        ("u: (tea AND $gold) ^calc($gold + 1)", "warning", "write ^get(gold)"),
        ("u: (tea)", "warning", "the rule says nothing"),
        ("u: (tea NEXT *) *2", "warning", "*2 is always empty"),
        ("u: (tea NOT last) Either.", "warning", "write AND NOT"),
        ('?: ("green tea" *) Anything.', "warning", "a * in a list matches any input"),
        ("u: (tea OR milk) Either.", "warning", 'OR is read as the word "or"'),
        ("?: (first) Again.", "warning", "never answers: bot.chatl:2 always answers before it"),
        ("u: (~drinkss) Slip.", "warning", "~drinkss is not declared; did you mean ~drinks?"),
        ("topic: ~LOST ()\ng: Hello?", "warning", "~LOST is never entered"),
        ("topic: ~drinks (milk)", "warning", "also declared at bot.chatl:1"),
    ],
    ids=lambda text: text[:24],
)
def test_a_fault_is_reported_and_costs_only_its_own_line(tmp_path, line, severity, message):
    source = f"topic: ~DRINKS (first)\nu: (first) One.\n{line}\ntopic: ~Z (last)\nu: (last) Two."
    [problem] = load(tmp_path, source).lint()
    assert problem[:3] == ("bot.chatl", 3, severity)
    assert message in problem.message
    assert talk(load_script(tmp_path, source), "first", "last") == ["One.", "Two."]


def test_the_deepest_pattern_works(tmp_path):
    pattern = "(a b AND c THEN NOT NOT " * 49 + "d" + ")" * 49
    assert talk(load_script(tmp_path, f"topic: ~T (b)\nu: ({pattern}) Yes."), "b c d") == ["Yes."]


def test_an_empty_group_may_end_a_sequence(tmp_path):
    assert talk(load_script(tmp_path, "topic: ~T (b)\nu: (b THEN ()) Yes."), "b c") == ["Yes."]


def test_faults_at_the_ends_of_a_file(tmp_path):
    problems = load(tmp_path, "u: (tea) Early.\ntopic: ~T (tea)\n#! tea\n").lint()
    assert [(problem.line, problem.message) for problem in problems] == [
        (1, "a rule must come after a topic: line in its file"),
        (3, "no rule follows this #! sample"),
    ]


def test_a_mutated_script_always_loads_and_answers(tmp_path):
    chance = random.Random(5)
    pieces = [
        *"()[]\"'*^~%#|\\\n:_<>\0",
        " NOT ",
        " THEN ",
        " AND ",
        "*0",
        "^calc(",
        "a:",
        "()",
        "",
    ]
    for batch in range(6):
        files = {}
        for number in range(100):
            text = SCRIPT.replace("CAFÉ", f"T{number}").replace("café", f"T{number}")
            for _ in range(chance.randint(1, 5)):
                at = chance.randrange(len(text))
                text = text[:at] + chance.choice(pieces) + text[at + chance.choice((0, 0, 1, 9)) :]
            files[f"{number}.chatl"] = text
        engine = Engine.load(write_bot(tmp_path / str(batch), files))
        problems = engine.lint()
        assert problems
        assert all(1 <= p.line <= files[p.file].count("\n") + 1 for p in problems)
        for rule in engine.brain.rules():
            record = ClientRecord(state={"chatl topic": rule.topic})
            assert engine.explain(rule, record, "I want hot tea?")
            for text in ("Is the tea hot?", "why", "I want coffee") if rule.that == "*" else ():
                outcome = engine.run(record, TurnRequest(text, "ann"))
                assert outcome.reply.text
                if outcome.change:
                    record.apply(outcome.change)
