import random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from dinah.interpreter import Bot, BotError
from dinah.interpreter.engine import Engine
from dinah.interpreter.languages.aiml.reader import CategoryReader
from dinah.interpreter.languages.aiml.scanner import Piece
from dinah.interpreter.languages.aiml.simple import read_simple
from dinah.interpreter.languages.aiml.xml_tree import XmlReader
from support.bots import aiml, category, talk, write_bot

BEFORE, AFTER = category("BEFORE", "b"), category("AFTER", "a")


def load_between_sound_rules(folder, source):
    """The source stands on line 3."""
    write_bot(folder, {"a.aiml": aiml([BEFORE, source, AFTER])})
    bot = Bot.load(folder)
    assert talk(bot, "before", "after") == ["b", "a"]
    return bot, Engine.load(folder).problems()


@pytest.mark.parametrize(
    ("source", "reply", "warning"),
    [
        (category("X", "AT&T"), "AT&T", "a bare & is read as text"),
        (category("X", "1 < 2 <3"), "1 < 2 <3", "a bare < is read as text"),
        (category("X", "caf&eacute;&nbsp;&#150;&amp;"), "café\xa0–&", "&eacute; is HTML"),
        (category("X", "a<BR>b"), "a\nb", "<br> is not closed"),
        (category("X", "a\x0bb<!-- x -- y -->"), "a b", "control character U+000B"),
        (category("X", "<set name=n>a</SET>"), "a", "needs quotation marks"),
        (category("X", '<a href="/?a&copy=1">a</a>'), "a", "&amp; for &"),
        (category("X", "<thnik>a</thnik>"), "a", "unknown tag <thnik>; did you mean <think>?"),
        (category("X", "<li>a</li>"), "a", "<li> stands outside"),
        (category("X", "<random>b<li>a</li></random>"), "a", "outside <li> is left out"),
        (category("X", "a<javascript>1</javascript>"), "a", "<javascript> is not run"),
        (category("X", "a").removesuffix("</category>"), "a", "<category> is not closed"),
        (category("Y", "y" + category("X", "a")), "a", "inside another"),
        ('<topic name="*">' + category("X", "a"), "a", "<topic> is not closed"),
    ],
)
def test_what_has_one_meaning_is_repaired_with_a_warning(tmp_path, source, reply, warning):
    bot, problems = load_between_sound_rules(tmp_path, source)
    assert talk(bot, "x") == [reply]
    assert {problem[:3] for problem in problems} == {("a.aiml", 3, "warning")}
    assert warning in problems[0].message


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        (category("X", "\n<think>\na"), 5, "<think> from line 4 meets the wrong end tag"),
        (category("X", "<learn>"), 3, "<learn> from line 3 meets the wrong end tag"),
        ("<category><pattern>X</pattern><template>a", 3, "<template> is not closed"),
        ("<category><pattern>X</pattern></category>", 3, "has no <template>"),
        ("<category><template>a</template></category>", 3, "has no <pattern>"),
        ("<catgory><pattern>X</pattern><template/></catgory>", 3, "outside any <category>"),
        ("<!-- never closed", 3, "never closed"),
        (category("X", "<b>" * 101 + "</b>" * 101), 3, "nested more than 100 deep"),
        (category("X " * 251, "a"), 3, "longer than 250 words"),
    ],
)
def test_a_broken_category_costs_only_itself(tmp_path, source, line, cause):
    bot, problems = load_between_sound_rules(tmp_path, source)
    assert bot.respond("x").fallback
    assert [problem[:3] for problem in problems] == [("a.aiml", line, "error")]
    assert cause in problems[0].message


@pytest.mark.parametrize(
    "source",
    [
        "<CATEGORY><that>*</that><Template>a</Template><PATTERN>x</PATTERN></CATEGORY>",
        "<meta name='x'/><!-- <category> -->" + category("X", "<![CDATA[a]]><!-- </category> -->"),
        category("X", "<b>" * 100 + "a" + "</b>" * 100),
    ],
)
def test_harmless_oddities_pass_without_a_word(tmp_path, source):
    bot, problems = load_between_sound_rules(tmp_path, source)
    assert (talk(bot, "x"), problems) == (["a"], [])


def test_a_topic_outlasts_a_broken_category(tmp_path):
    source = f'<topic name="tea">{category("Y", "<b>")}{category("X", "a")}</topic>'
    load_between_sound_rules(tmp_path, source)
    assert [rule.topic for rule in Engine.load(tmp_path).brain.rules()] == ["*", "TEA", "*"]


def test_entities_are_never_expanded(tmp_path):
    secret = write_bot(tmp_path, {"secret": "hidden"}) / "secret"
    doctype = f'<!DOCTYPE aiml [<!ENTITY a "aaa"><!ENTITY b SYSTEM "{secret.as_uri()}">]>'
    folder = write_bot(tmp_path / "bot", {"a.aiml": doctype + aiml({"X": "&a;&b;", "Y": "fine"})})
    assert [rule.pattern for rule in Engine.load(folder).brain.rules()] == ["Y"]
    assert all("never expanded" in problem.message for problem in Engine.load(folder).problems())


TEXTS = st.lists(st.sampled_from([*"a *'\"", "  ", "<star/>"]), min_size=1, max_size=6).map("".join)


@given(TEXTS, TEXTS, st.sampled_from(["{}", "<srai>{}</srai>"]), st.none() | st.just("T"))
def test_the_shortcut_for_simple_categories_agrees_with_the_parser(pattern, text, form, topic):
    piece = Piece(category(pattern, form.format(text)), 7, topic, [])
    simple = read_simple(piece)
    assume(simple is not None)
    element = XmlReader(100).read(piece, set(), pytest.fail)
    assert [simple] == list(CategoryReader(pytest.fail, {}).read(element, topic))


LESSON = category("<eval><star/></eval>", '<eval><get name="x"/></eval>')
LEARN = f"<li><learn>{LESSON}</learn></li>"
SOUND = {
    "a.aiml": aiml(
        [
            category("A <set>s</set> *", '<map name="m"><star index="2"/></map><srai>b c</srai>'),
            category(
                "B ^",
                f'<condition name="x"><li value="*">1</li>{LEARN}</condition>',
            ),
            f'<topic name="*">{category("C", "<random><li><date/></li></random>", "* _")}</topic>',
            category(
                "*", "<button><text>t</text></button><oob><x/></oob><person/><that index='1,1'/>"
            ),
        ]
    ),
    "b.aiml.csv": "0,D,*,*,<b>d</b>,b.aiml\n",
    "s.set": '[["b"], ["b", "c"]]',
    "m.map": '[["c", "d"]]',
    "normal.txt": '" e "," a b c "\n',
    "bot.properties": "sentence-splitters:.!\n",
    "bot.toml": 'name = "x"\n[limits]\nsteps = 5000\n',
}
SPLICES = [
    *b'< > & " </ /> [ ] \\ $ * \xff \0 <!-- ]]> <![CDATA[ &#0; <li> <loop/> <learn> <eval>'.split(
        b" "
    )
]


@pytest.mark.parametrize("seed", range(8))
def test_no_mutation_makes_the_loader_or_a_turn_crash(tmp_path, seed):
    chance = random.Random(seed)
    for _ in range(40):
        name = chance.choice([*SOUND, *["a.aiml"] * 8])
        data = bytearray(SOUND[name].encode())
        for _ in range(chance.randint(1, 5)):
            at, source = (chance.randrange(len(data) + 1) for _ in range(2))
            splice = chance.choice([b"", chance.choice(SPLICES), data[source : source + 40]])
            data[at : at + chance.choice([0, 0, 1, 12])] = splice
        write_bot(tmp_path, SOUND | {name: bytes(data)})
        try:
            bot = Bot.load(tmp_path)
        except BotError:
            assert name == "bot.toml"
            continue
        assert all(problem.line >= 1 for problem in Engine.load(tmp_path).lint())
        replies = talk(bot, "a b c", "b x", "c", "d", "e", "x y")
        assert not any("\ufdd0" in reply for reply in replies)


def test_spaces_come_back_only_in_a_file_that_lost_them_all(tmp_path):
    stripped = {
        "HOW MANY *": "<srai>COUNT<star/></srai>",
        "COUNT *": "Well,<star/>is one of the<star/>s I count<star/>by.",
    }
    meant = {"NOT *": "It is un<star/>, not <star/>."}
    bot = Bot.load(write_bot(tmp_path, {"a.aiml": aiml(stripped), "b.aiml": aiml(meant)}))
    assert talk(bot, "how many cat", "not kind") == [
        "Well, cat is one of the cats I count cat by.",
        "It is unkind, not kind.",
    ]
    assert [problem[:2] for problem in Engine.load(tmp_path).problems()] == [("a.aiml", 2)]
