"""What other engines keep around the rules is read rightly, or named."""

import random
import tracemalloc

import pytest

from dinah.interpreter import Bot, BotError
from dinah.interpreter.engine import Engine
from dinah.knowledge.sources.files import Source
from dinah.knowledge.sources.tables import read_tables
from support.bots import aiml, talk, write_bot, write_zip


def start_up(*globs):
    return aiml({"LOAD AIML B": "".join(f"\n<learn>{glob}</learn>" for glob in globs)})


def problems(folder):
    return {problem.file: problem.message for problem in Engine.load(folder).lint()}


OWN_AND_STOCK = {
    "desk/b.aiml": aiml({"HELLO": "b", "HOURS": "Nine"}),
    "desk/a.aiml": aiml({"HELLO": "a"}),
    "stock/hello.aiml": aiml({"HOURS": "Stock", "JOKE": "Stock"}),
    "stock/startup.xml": start_up("*.aiml"),
}
NO_ANSWER = "I have no answer for that."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("std-startup.xml", start_up("desk/*.aiml")),
        ("load.aiml", start_up(" ./Desk/a.aiml ", "desk\\b.aiml")),
        ("start.xml", start_up("C:\\Users\\pat\\bot\\desk\\*.aiml")),
        ("start.xml", start_up("desk/*.aiml") + "<!-- <learn>stock/*.aiml</learn> -->"),
        ("start.xml", start_up("desk/*.aiml").encode("utf-16")),
        ("bot.toml", 'files = ["desk/*.aiml"]'),
        ("bot.toml", 'files = ["desk"]'),
        ("bot.toml", 'files = ["**/?.aiml"]'),
        ("bots.xml", '<bots><bot id="a"><learn>../desk/*.aiml</learn></bot></bots>'),
        ("Settings.xml", '<root><item name="aimldirectory" value="../../desk"/></root>'),
    ],
)
def test_a_list_says_which_files_are_the_bot(tmp_path, name, text):
    bot = Bot.load(write_bot(tmp_path, OWN_AND_STOCK | {name: text}))
    assert talk(bot, "hello", "hours", "joke") == ["b", "Nine", NO_ANSWER]
    found = problems(tmp_path)
    assert name in found["stock/hello.aiml"]
    assert name not in found


def test_files_load_as_listed_whatever_their_names_and_the_workbenchs_come_last(tmp_path):
    files = {
        "start.xml": start_up("desk/b.aiml", "desk/a.aiml", "more.xml", "gone.aiml"),
        "more.xml": aiml({"MORE": "More"}),
        "0.aiml": "<!-- dinah workbench, format 1 -->" + aiml({"HOURS": "Ten"}),
    }
    bot = Bot.load(write_bot(tmp_path, OWN_AND_STOCK | files))
    assert talk(bot, "hello", "more", "hours") == ["a", "More", "Ten"]
    assert "'gone.aiml', which fits none" in problems(tmp_path)["start.xml"]


def test_a_start_up_file_does_not_speak_for_the_folders_above_it(tmp_path):
    bot = Bot.load(write_bot(tmp_path, OWN_AND_STOCK))
    assert talk(bot, "hello", "joke") == ["b", "Stock"]


def test_a_start_up_file_may_list_another(tmp_path):
    bot = Bot.load(write_bot(tmp_path, OWN_AND_STOCK | {"a.xml": start_up("stock/startup.xml")}))
    assert talk(bot, "hello", "joke") == [NO_ANSWER, "Stock"]


def test_a_rule_that_loads_a_file_does_not_make_a_start_up_file(tmp_path):
    files = {"main.aiml": aiml({"HI": "Hi", "MORE": "<learn>desk/a.aiml</learn>"})}
    assert talk(Bot.load(write_bot(tmp_path, OWN_AND_STOCK | files)), "hi", "hello") == ["Hi", "b"]


def test_a_start_up_file_alone_is_refused(tmp_path):
    with pytest.raises(BotError, match=r"startup\.xml:3: .*give its folder"):
        Bot.load(write_bot(tmp_path, OWN_AND_STOCK) / "stock/startup.xml")


def test_files_leaves_side_files_in_unless_it_excludes_them(tmp_path):
    files = {
        "bot.toml": 'files = ["a.aiml", "!old"]',
        "a.aiml": aiml({"*": '<bot name="name"/>'}),
        "a.properties": "name:New",
        "old/b.properties": "name:Old",
        "old/b.aiml": aiml({"HI": "Old"}),
        "old/c.rive": "+ hi",
    }
    assert talk(Bot.load(write_bot(tmp_path, files)), "hi") == ["New"]
    assert problems(tmp_path) == {}
    with pytest.raises(BotError, match=r"`files` lists 'b\.aiml', which fits no file"):
        Bot.load(write_bot(tmp_path, {"bot.toml": 'files = ["b.aiml"]'}))


@pytest.mark.parametrize("as_zip", [False, True])
def test_lint_lists_what_looks_like_part_of_the_bot_and_was_not_read(tmp_path, as_zip):
    unread = {
        "extra.xml": aiml({"B": "b"}),
        "old.aiml.bak": aiml({"C": "c"}),
        "empty.aiml": "",
        "empty.xml": "",
        "answers.csv": "q,a",
        "brain.rive": "+ hi",
        "subs.ini": "[normal]",
        "config.yaml": "console:",
        "sets/colors.json": "[]",
        "config/Odd.xml": '<root><item name="a" value="b"/></root>',
        "copy/bot.toml": "",
    }
    others = dict.fromkeys(
        "README.md LICENSE config/copyright.txt face.png app.py package.json notes.txt "
        "config/hours.test.txt .git/config".split(),
        "text",
    )
    files = {"main.aiml": aiml({"A": "a"})} | unread | others
    bot = write_zip(tmp_path / "bot.zip", files) if as_zip else write_bot(tmp_path, files)
    assert sorted(problems(bot)) == sorted(unread)


def test_sheets_and_forms_are_not_listed_as_unread(tmp_path):
    files = {
        "bot.toml": '[meaning]\nmodel = "none"',
        "config/shop.faq.csv": "question,answer\nWhen are you open?,At nine.\n",
        "config/bot.form.toml": 'start=["go"]\ndone="Done"\n[slots.a]\ntype = "text"\nask = "?"',
    }
    assert "not read" not in {p.kind for p in Engine.load(write_bot(tmp_path, files)).problems()}


def test_a_new_unread_file_is_listed_though_the_bot_is_cached(tmp_path):
    assert problems(write_bot(tmp_path, {"main.aiml": aiml({"A": "a"})})) == {}
    assert list(problems(write_bot(tmp_path, {"brain.rive": "+ hi"}))) == ["brain.rive"]


RULES = aiml(
    {
        "WHO": '<bot name="name"/> greets <get name="name"/>',
        "TEA PLEASE": "Pouring",
        "SWAP *": "<person/>",
        "ECHO *": "<star/>",
        "ABOUT *": '<set name="it"><star/></set> is <get name="it"/>',
    }
)
D = 'xmlns="http://aitools.org/programd/4.7/bot-configuration"'
PROGRAM_D = {
    "conf/properties.xml": f'<properties {D}><property name="name" value="Zoé"/></properties>',
    "conf/predicates.xml": f'<?xml version="1.0"?>\n<!-- a -->\n<predicates {D}>'
    '<predicate name="name" default="guest"/><predicate name="it" set-return="name"/></predicates>',
    "conf/substitutions.xml": f'<substitutions {D}><input><substitute find="\\bcha\\b" '
    'replace="tea"/><substitute find=":\\-\\)" replace=" please "/></input><person>'
    '<substitute find="\\bmine\\b" replace="thine"/></person></substitutions>',
    "conf/sentence-splitters.xml": '<sentence-splitters><splitter value="\\."/>'
    '<splitter value=";"/></sentence-splitters>',
}
OLD_PROGRAM_D = {
    "conf/startup.xml": '<programd-startup><bots><bot id="off" enabled="false">'
    '<properties href="z.xml"/></bot><bot id="on"><property name="name" value="Zoé"/>'
    '<predicates href="predicates.xml"/><learn>../aiml/*.aiml</learn></bot></bots>'
    '<substitutions><input><substitute find=" cha " replace=" tea "/><substitute find=":-)" '
    'replace=" please "/></input><person><substitute find=" mine " replace=" thine "/></person>'
    "</substitutions></programd-startup>",
    "conf/predicates.xml": PROGRAM_D["conf/predicates.xml"],
    "conf/sentence-splitters.xml": PROGRAM_D["conf/sentence-splitters.xml"],
}
DOT_NET = {
    "config/Settings.xml": '<root><item name="name" value="Zoé"/>'
    '<item name="substitutionsfile" value="Typos.xml"/></root>',
    "config/Typos.xml": '<root><item name="cha" value="tea"/>'
    '<item name=":-)" value=" please "/></root>',
    "config/PersonSubstitutions.xml": '<root><item name=" mine " value=" thine "/></root>',
    "config/DefaultPredicates.xml": '<root><item name="name" value="guest"/></root>',
    "config/Splitters.xml": '<root><item value="."/><item value=";"/></root>',
    "config/pronouns.txt": "it",
}
PROGRAM_Y = {
    "storage/properties/properties.txt": 'name="Zoé" ;; hers\nsentence-splitters:.;',
    "storage/properties/defaults.txt": "# unset\nname:'guest'",
    "storage/lookups/normal.txt": '" cha ","\xa0tea\xa0" ;; a\n// smile\n":-)"," please ", # "hm"',
    "storage/lookups/person.txt": '" mine "," thine ;; no closing mark',
    "storage/rdfs/person.txt": "ANN:LIKES:tea",
    "config/pronouns.txt": "it",
}
LAYOUTS = [PROGRAM_D, OLD_PROGRAM_D, DOT_NET, PROGRAM_Y]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("codec", ["utf-8", "utf-16", "cp1252"])
def test_each_engines_settings_are_read(tmp_path, layout, codec):
    files = {name: text.encode(codec) for name, text in (layout | {"aiml/a.aiml": RULES}).items()}
    said = ("who", "cha :-)", "swap mine", "echo chai; echo mocha", "about rain")
    assert talk(Bot.load(write_bot(tmp_path, files)), *said) == [
        "Zoé greets guest",
        "Pouring",
        "thine",
        "chai mocha",
        "it is rain",
    ]
    assert problems(tmp_path) == {}


def test_a_disabled_bots_files_are_not_read(tmp_path):
    other = {"conf/z.xml": '<properties><property name="name" value="Off"/></properties>'}
    bot = Bot.load(write_bot(tmp_path, OLD_PROGRAM_D | other | {"aiml/a.aiml": RULES}))
    assert talk(bot, "who") == ["Zoé greets guest"]
    assert list(problems(tmp_path)) == ["conf/z.xml"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<properties>\n<property name="a" value="b & c"/>', "2: error: not well-formed"),
        (
            '<properties>\n<property value="b"/></properties>',
            "2: warning: <property> has no 'name'",
        ),
        ('<!DOCTYPE a [<!ENTITY b "c">]><properties/>', "1: error: the entity 'b' is refused"),
        (
            '<substitutions><input><substitute find="\\ba|b" replace=""/></input></substitutions>',
            "1: warning: only a phrase can be replaced",
        ),
    ],
)
def test_a_fault_in_xml_settings_is_named(tmp_path, text, message):
    (problem,) = Engine.load(write_bot(tmp_path, {"a.aiml": RULES, "x.xml": text})).problems()
    assert str(problem).startswith(f"x.xml:{message}")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.set", '// 2 "fruits"\n[\n["pear"], // 1 "ripe"\n/* ["fig"] */ ["a//b"]\n]'),
        ("s.set", '```json\n["pear", "a//b"]\n```'),
        ("s.set", '[ # 3\n"pear", "a//b"]'),
        ("sets/food/s.txt", "// fruits\npear ;; ripe\n\n\na//b"),
    ],
)
def test_comments_are_no_members_of_a_set(name, text):
    tables = read_tables([Source(name, text.encode())], "", pytest.fail)
    assert tables.sets == {"s": ["pear", "a//b"]}


def test_quotes_that_are_part_of_a_value_stay():
    files = [Source("a.properties", b'a="x" or "y"'), Source("m.map", b'a:"To be"\n"b":"c"')]
    tables = read_tables(files, "", pytest.fail)
    assert tables.properties == {"a": '"x" or "y"'}
    assert tables.maps == {"m": [("a", '"To be"'), ("b", "c")]}


@pytest.mark.parametrize("start", [b"", b"["])
def test_blank_lines_take_no_memory_beyond_their_text(start):
    source = Source("s.set", start + b"\n" * 2_000_000 + b'"pear"')
    tracemalloc.start()
    try:
        assert len(read_tables([source], "", pytest.fail).sets["s"]) == 1
        assert tracemalloc.get_traced_memory()[1] < 2 * len(source.data)
    finally:
        tracemalloc.stop()


def test_a_zip_of_filler_is_refused(tmp_path):
    bot = write_zip(tmp_path / "bot.zip", {"a.aiml": RULES, "sets/s.txt": "\n" * (33 << 20)})
    with pytest.raises(BotError, match=r"250 times its size, and 'sets/s\.txt'"):
        Bot.load(bot)


MUTATED = [
    *({"aiml/a.aiml": RULES} | layout for layout in LAYOUTS),
    OWN_AND_STOCK | {"start.xml": start_up("desk/*.aiml")},
    OWN_AND_STOCK | {"bot.toml": 'files = ["desk/**/*.aiml", "!stock/"]'},
    {"doctor.txt": "pre: a b\nsynon: c who\nkey: who 2\ndecomp: $ * @c *\nreasmb: (2)\n" * 2},
    {"script.txt": "(HI)\n(WHO ((0 WHO 0) (3) (=NONE)))\n(NONE ((0) (GO ON)))"},
    {
        "regex.txt": "w:^W[a-z]+",
        "triples.txt": "a:b:c",
        "a.aiml": aiml(
            {
                '<iset words="CHA, TEA"/> <regex template="w"/>': "<uniq><obj>?</obj></uniq>",
                '<regex pattern="W(H|O)+"/>': '<get var="?x"><tuple><select><vars>?x</vars>'
                "<q><subj>?x</subj></q><notq><obj>?x</obj></notq></select></tuple></get>",
            }
        ),
    },
]


@pytest.mark.parametrize("seed", range(len(MUTATED)))
def test_mutated_files_load_or_are_refused(tmp_path, seed):
    chance = random.Random(seed)
    pieces = [*'<>"\\/*?:;()[]@$!&\n\0é', "", "..", "**", "<!--", "\\b", "<bot>", "(9)", "goto who"]
    loaded = 0
    for number in range(25):
        files = dict(MUTATED[seed])
        name = chance.choice(list(files))
        for _ in range(chance.randint(1, 3)):
            at, text = chance.randrange(len(files[name]) + 1), files[name]
            files[name] = text[:at] + chance.choice(pieces) + text[at + chance.choice((0, 1, 9)) :]
        try:
            Engine.load(write_bot(tmp_path / str(number), files)).lint()
        except BotError:
            continue
        loaded += len(talk(Bot.load(tmp_path / str(number)), "who", "cha who", "swap mine")) // 3
    assert loaded > 12
