"""What Program-Y and Program AB add to AIML."""

from base64 import b32encode

import pytest

from dinah.interpreter import Bot
from dinah.interpreter.engine import Engine
from dinah.interpreter.markup.tags import closing, opening
from support.bots import aiml, category, load, talk, write_bot


def test_an_iset_and_a_regex_match_as_sets_do(tmp_path):
    rules = {
        'PAINT <iset words="red, Dark Blue"/> *': '<star/>/<star index="2"/>',
        "PAINT RED DOORS": "word",
        "<iset>don't, never</iset> GO": "staying",
        'CODE <regex pattern="^\\w\\d{2}$"/>': "code <star/>",
        'CODE <regex template="Grey"/>': "grey",
        "CODE <set>numeric</set>": "number",
        "TEACH": f"<learn>{category('<iset>a, b</iset> C', '<star/>')}</learn>",
        "*": "no",
    }
    bot = load(tmp_path, rules, {"regex/regex-templates.txt": "grey:(?:gr[ae]y)"})
    said = ("paint dark blue walls", "paint red doors", "paint dark walls", "don't go")
    assert talk(bot, *said) == ["dark blue/walls", "word", "no", "staying"]
    said = ("code é12", "code é123", "code GRAYISH", "code 1234", "teach", "b c")
    assert talk(bot, *said) == ["code é12", "no", "grey", "number", "", "b"]
    assert Engine.load(tmp_path).lint() == []


@pytest.mark.parametrize(
    ("tag", "cause"),
    [
        ("<nlu/>", "<pattern> cannot hold <nlu>"),
        ('<get name="x"/>', "<pattern> cannot hold <get>"),
        ('<iset words=" , "/>', "<iset> has no words"),
        ('<regex pattern="(?=a)"/>', "<regex> cannot be matched"),
        ('<regex template="x"/>', "no template named 'x'"),
    ],
)
def test_a_pattern_that_cannot_be_read_replaces_no_rule(tmp_path, tag, cause):
    assert talk(load(tmp_path, {"HELLO": "real", f"HELLO {tag}": "broken"}), "hello") == ["real"]
    (problem,) = Engine.load(tmp_path).problems()
    assert (problem.line, problem.severity) == (3, "error")
    assert cause in problem.message


@pytest.mark.parametrize(
    ("name", "template", "expected"),
    [
        ("categories/a.aiml", "Très près<star/>,<star/><star/>s.", "Très près x,x xs."),
        ("categories/a.aiml", "So<random><li>one</li></random>more<think/>.", "So one more."),
        ("a.aiml", 'I am a<bot name="kind"/>.', "I am a robot."),
        ("a.aiml", 'I am in<star/> and un<bot name="kind"/>.', "I am inx and unrobot."),
    ],
)
def test_the_spaces_that_program_y_would_add(tmp_path, name, template, expected):
    files = {name: aiml({"*": template}), "a.properties": "kind:robot"}
    assert talk(Bot.load(write_bot(tmp_path, files)), "x") == [expected]


def parts(subject, predicate, object_):
    return f"<subj>{subject}</subj><pred>{predicate}</pred><obj>{object_}</obj>"


STARS = parts("<star/>", "isa", '<star index="2"/>')
FLIERS = (
    f"<select><vars>?x</vars><notq>{parts('?x', 'cannot', 'fly')}</notq>"
    f"<q>{parts('?x', 'isa', '?kind')}</q><q>{parts('?kind', 'has', '<star/>')}</q></select>"
)
TRIPLES = {
    "* IS A *": f"<addtriple>{STARS}</addtriple>Noted.",
    "* IS NO *": f"<deletetriple>{STARS}</deletetriple>Gone.",
    "WHAT IS *": f"<uniq>{parts('<star/>', 'ISA', '?')}</uniq>",
    "WHO HAS *": f'<get var="?x"><tuple>{FLIERS}</tuple></get>',
    "KEEP *": f'<think><set name="left">{FLIERS}</set></think>',
    "NEXT": '<condition name="left"><li value="NIL">Done</li><li><srai>SHOW <first>'
    '<get name="left"/></first></srai><think><set name="left"><rest><get name="left"/></rest>'
    "</set></think></li></condition>",
    "SHOW *": '<get var="?x ?kind"><tuple><star/></tuple></get>',
}
FACTS = "Barn owl:isa:bird\nemu:isa:bird\nemu:cannot:fly\nbird:has:wings\nnoon:isa:12:00\n"


@pytest.fixture(params=["config/triples.txt", "storage/rdfs/animals/person.txt", "rdf/a.rdf"])
def naturalist(tmp_path, request):
    return load(tmp_path, TRIPLES, {request.param: FACTS, "a.properties": "default-get:unknown"})


def test_triples_are_joined_and_walked_across_turns(naturalist):
    said = ("what is noon", "wren is a Bird", "who has wings", "who has fins")
    assert talk(naturalist, *said) == ["12:00", "Noted.", "Barn owl wren", "unknown"]
    said = ("keep wings", "next", "next", "next")
    assert talk(naturalist, *said) == ["", "Barn owl bird", "wren Bird", "Done"]


def test_what_a_client_adds_and_deletes_is_theirs_alone(naturalist):
    said = ("EMU is no bird", "emu is a pet", "what is emu", "emu is a bird", "what is emu")
    assert talk(naturalist, *said, client="ann")[2::2] == ["pet", "bird pet"]
    assert talk(naturalist, "what is emu", client="bob") == ["bird"]


def test_a_clients_text_is_neither_a_variable_nor_markup(tmp_path):
    asked = parts("<request/>", "isa", "?")
    bot = load(tmp_path, TRIPLES | {"AGAIN": f"<uniq>{asked}</uniq>"}, {"triples.txt": FACTS})
    assert talk(bot, "?x", "again")[1] == ""
    forged = b32encode(f"?x\n{opening('html:b')}bold{closing('html:b')}".encode()).decode()
    assert bot.respond(f"show tuple{forged.rstrip('=')}").html is None


def test_htmls_select_and_q_are_no_query(tmp_path):
    assert talk(load(tmp_path, {"*": "<select>one</select> <q>two</q>"}), "x") == ["one two"]
