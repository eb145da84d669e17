import csv
import io
import zipfile

import pytest

from dinah.interpreter import Bot
from dinah.interpreter.engine import Engine
from dinah.interpreter.markup.authored_html import from_html
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord
from support.bots import aiml, category, load, talk, write_bot


def messages(folder):
    return [problem.message for problem in Engine.load(folder).problems()]


def test_a_pattern_with_an_unset_property_takes_nothing(tmp_path):
    lesson = category('_ <bot name="name"/>', "learned")
    rules = {'_ <bot name="name"/>': "<sr/>", "HI": "Hello", "TEACH": f"<learn>{lesson}</learn>ok"}
    assert talk(load(tmp_path, rules), "hi", "teach", "hi") == ["Hello", "ok", "Hello"]
    assert messages(tmp_path) == ["there is no property named 'name', so this pattern never fires"]


def test_tags_from_before_aiml_1(tmp_path):
    rules = {
        "I LIKE *": "<think><set_likes><star/></set_likes><settopic>food</settopic></think>OK",
        "RECALL": "<name/>: <get_likes/>, <gettopic/>, <justthat/>, <location>here</location>",
        "ACT": "<oob><set_alarm>7</set_alarm></oob>",
    }
    bot = load(tmp_path, rules, {"properties.txt": "name:Ada"})
    assert talk(bot, "I like figs", "recall") == ["OK", "Ada: figs, food, I like figs, here"]
    assert bot.respond("act").actions[0]["name"] == "set_alarm"
    assert '<get_likes> is older than AIML 1.0; read as <get name="likes">' in messages(tmp_path)


def test_a_script_need_not_be_xml(tmp_path):
    bot = load(tmp_path, {"X": 'a <javascript>s = "<textarea>";</javascript> b'})
    assert talk(bot, "x") == ["a b"]


def test_a_topic_named_by_an_element(tmp_path):
    inside = f"<topic> <name>TEA</name>{category('X', 'inside')}</topic>"
    rules = [category("X", 'outside <set name="topic">tea</set>'), inside]
    assert talk(load(tmp_path, rules), "x", "x") == ["outside tea", "inside"]


RUSSIAN = "как тебя зовут", "Меня зовут Анна, и я очень рада нашей встрече."
JAPANESE = "お名前は", "わたしの名前は花子です。よろしくお願いします。"


@pytest.mark.parametrize(
    ("codec", "question", "answer"),
    [
        ("cp1251", *RUSSIAN),
        ("koi8-r", *RUSSIAN),
        ("cp932", *JAPANESE),
        ("euc_jp", *JAPANESE),
        ("gbk", "你叫什么名字", "我是一个机器人。很高兴认识你。"),
        ("big5", "你叫什麼名字", "我是一個機器人。很高興認識你。"),
        ("euc_kr", "이름이 뭐예요", "안녕하세요. 저는 로봇입니다."),
        ("cp1253", "πώς σε λένε", "Με λένε Άννα και χαίρομαι που είσαι εδώ."),
        ("cp1255", "מה שמך", "שמי רות ואני שמחה להכיר אותך."),
        ("cp1256", "ما اسمك", "اسمي ليلى وأنا سعيدة بلقائك اليوم."),
        ("cp1252", "où es tu née", "Créée à Orléans, l'été où ça a gelé. Ação, coração."),
    ],
)
def test_a_legacy_encoding_that_nothing_declares(tmp_path, codec, question, answer):
    write_bot(tmp_path, {"a.aiml": aiml({question.upper(): answer}).encode(codec, "ignore")})
    assert talk(Bot.load(tmp_path), question) == [answer]
    assert len(messages(tmp_path)) == (codec != "cp1252")


def test_a_zip_whose_names_are_utf8_without_saying_so(tmp_path):
    path = tmp_path / "bot.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.aiml", aiml({"<set>цвет</set>": "да"}))
        archive.writestr("sets/XXXXXXXX.txt", "синий")
    path.write_bytes(path.read_bytes().replace(b"XXXXXXXX", "цвет".encode()))
    assert talk(Bot.load(path), "синий") == ["да"]


@pytest.mark.parametrize(
    "dialect",
    [{}, {"delimiter": ";"}, {"delimiter": "\t"}, {"quoting": csv.QUOTE_ALL}],
)
def test_aimlif_as_a_spreadsheet_saves_it(tmp_path, dialect):
    saved = io.StringIO()
    csv.writer(saved, **dialect).writerows(
        [
            ["Count", "Pattern", "That", "Topic", "Template", "File", ""],
            [0, "A", "*", "*", '<set name="x">one, two</set>', "a.aiml", ""],
            [0, "B", "*", "*", "three#Comma\nfour", "a.aiml", ""],
        ]
    )
    write_bot(tmp_path, {"a.aiml.csv": saved.getvalue()})
    assert talk(Bot.load(tmp_path), "a", "b") == ["one, two", "three, four"]
    assert messages(tmp_path) == []


def test_aimlif_keeps_the_quotation_marks_of_a_template(tmp_path):
    write_bot(tmp_path, {"a.aiml.csv": '0,A,*,*,"Well#Comma no",a.aiml\n0,B,*,*,"Yes",a.aiml'})
    assert talk(Bot.load(tmp_path), "a", "b") == ['"Well, no"', '"Yes"']


def test_a_substitution_with_a_comma_after_it(tmp_path):
    bot = load(tmp_path, {"*": "<star/>"}, {"normal.txt": '" u "," you ",\n'})
    assert talk(bot, "thank u all") == ["thank you all"]


HUGE_REFERENCE = f"&#{'9' * 5000};"
AWKWARD_FILES = {
    "marks": {"b.aiml": aiml({"X": "a" + "\u0301\u0316" * 300_000})},
    "blank lines": {"b.aiml": "<aiml><!--" + "\n" * 500_000 + "--></aiml>"},
    "attribute": {"b.aiml": aiml({"X": f'& <a href="{HUGE_REFERENCE}">x</a>'})},
    "topic": {"b.aiml": f'<aiml><topic name="{HUGE_REFERENCE}"></topic></aiml>'},
    "member": {"b.set": "w " * 20_000},
    "escapes": {"b.map": '["' + '\\"' * 300_000},
    "field": {"b.aiml.csv": f'"0",X,*,*,"{"x" * 200_000}",b.aiml'},
}


@pytest.mark.parametrize("kind", AWKWARD_FILES)
def test_an_awkward_file_costs_only_itself(tmp_path, kind):
    assert talk(load(tmp_path, {"HI": "Hello"}, AWKWARD_FILES[kind]), "hi") == ["Hello"]


def test_a_huge_reference_in_html_is_text():
    assert from_html(HUGE_REFERENCE) == HUGE_REFERENCE


@pytest.mark.parametrize("tag", ["srai", "normalize"])
def test_dense_punctuation_spends_more_steps_than_prose(tmp_path, tag):
    write_bot(tmp_path, {"a.aiml": aiml({"X *": f"<{tag}><star/></{tag}>"})})
    engine = Engine.load(tmp_path)
    prose, dense = (
        engine.run(ClientRecord(), TurnRequest("x " + w * 999, "c")).steps for w in ("abc ", "a-b-")
    )
    assert dense > 3 * prose


def test_normalize_keeps_every_word_of_a_long_text(tmp_path):
    bot = load(tmp_path, {"*": "<normalize><star/> <star/></normalize>"})
    assert talk(bot, "a " * 3000)[0].split() == ["a"] * 6000


def test_testing_a_long_unspaced_value_spends_steps(tmp_path):
    template = '<think><set var="v"><star/></set></think>' + '<condition var="v" value="a"/>' * 99
    write_bot(tmp_path, {"a.aiml": aiml({"*": template})})
    assert Engine.load(tmp_path).run(ClientRecord(), TurnRequest("好" * 2000, "c")).change is None


@pytest.mark.parametrize(
    ("pattern", "template", "said", "reply"),
    [
        ("＊天气", "<star/>", "北京天气", "北京"),
        ("AM *", "<star/>", "am 3. Mai bzw. später", "3. Mai bzw. später"),
        ("*", "[<star/>]", "I am 3. May I go", "[I am 3] [May I go]"),
        ("X", "one<p>two<p>three</p>four", "x", "one\ntwo\nthree\nfour"),
        ("X", "<p>one & two</p>three<p/>", "x", "one & two\nthree"),
    ],
)
def test_habits_of_other_languages_and_of_html(tmp_path, pattern, template, said, reply):
    assert talk(load(tmp_path, {pattern: template}), said) == [reply]


def test_java_escapes_in_properties(tmp_path):
    bot = load(tmp_path, {"X": '<bot name="name"/>'}, {"a.properties": r"name=Zo\u00e9"})
    assert talk(bot, "x") == ["Zoé"]


def test_a_month_standing_alone_and_a_small_meridiem(tmp_path):
    dates = '<date jformat="LLLL" timezone="0"/> <date format="%P" timezone="0"/>'
    write_bot(tmp_path, {"a.aiml": aiml({"X": dates})})
    assert (
        Engine.load(tmp_path).run(ClientRecord(), TurnRequest("x", "c", now=9.0)).reply.text
        == "January am"
    )


@pytest.mark.parametrize(("ending", "severity"), [("<categ", "error"), ("", "warning")])
def test_a_file_that_is_cut_short_is_reported(tmp_path, ending, severity):
    write_bot(tmp_path, {"a.aiml": f"<aiml>\n{category('A', 'b')}{ending}"})
    [problem] = Engine.load(tmp_path).problems()
    assert (problem.line, problem.severity) == (2, severity)
    assert "cut short" in problem.message
    assert talk(Bot.load(tmp_path), "a") == ["b"]
