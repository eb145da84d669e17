from datetime import UTC, datetime
from importlib import metadata

import pytest

from dinah.interpreter.engine import Engine
from dinah.interpreter.outside import NeedsAnswer
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord
from support.bots import aiml, category, load, talk, write_bot

FILES = {
    "bot.properties": "name:Folio",
    "maps/capital.txt": "New Zealand:Wellington",
    "denormal.substitution": '[[" dot org ", ".org"]]',
}
SET_X = '<think><set name="x">Green tea</set></think>'
COUNT = '<set var="n"><map name="successor"><get var="n"/></map></set><loop/>'
CASES = [
    ('<star/>/<star index="2"/>/<star><index>2</index></star>/<star index="3"/>.', "one/Two/Two/."),
    ('<star index="0"/><star index="x"/>.', "."),
    ("<srai>echo a. echo b</srai>", "a b"),
    ("<sr/>", "uno"),
    ('<set name="x"> a  b </set>,<get name="x"/>,<get name="y"/>.', "a b,a b,."),
    ('<set><name><star/></name>1</set><get name="one"/>', "11"),
    ('<set var="v">1</set><srai>peek</srai><get var="v"/><get name="v"/>', "1()1"),
    ('<bot name="NAME"/> <bot><name>name</name></bot><bot name="none"/>', "Folio Folio"),
    ('<map name="capital">new zealand</map><map name="capital">Oz</map>', "Wellington"),
    ('<map name="successor">9</map> <map name="predecessor">0</map>', "10 -1"),
    ('<map name="plural">city</map> <map name="plural">Mouse</map>', "cities Mice"),
    ('<map name="singular">boxes</map> <map name="singular">glass</map>', "box glass"),
    ("a<think>b</think>c", "ac"),
    ("<random><li>only</li></random><random/>", "only"),
    (SET_X + '<condition name="x" value="GREEN TEA.">yes</condition>', "yes"),
    (SET_X + '<condition name="x"><li value="tea">1</li><li value="* tea">2</li></condition>', "2"),
    (
        SET_X + '<condition><li name="y" value="*">1</li><li name="x" value="*">2</li></condition>',
        "2",
    ),
    ('<condition name="y"><li value="a">1</li><li>else</li></condition>', "else"),
    ('<set var="n">-1</set> <condition var="n"><li value="1">+</li><li>-</li></condition>', "-1 -"),
    (
        '<set var="s">*</set>'
        + SET_X
        + '<condition name="x"><value><get var="s"/></value>no</condition>',
        "*",
    ),
    (
        f'<set var="n">0</set> <condition var="n"><li value="3"/><li>{COUNT}</li></condition>',
        "0 1 2 3",
    ),
    ("<person>I am sure you like my hat</person>", "you are sure I like your hat"),
    ("<person>you gave it to me</person>", "I gave it to you"),
    ("<person2>I lost my hat</person2>", "he or she lost his or her hat"),
    ("<gender>he gave her hat to her</gender>", "she gave his hat to him"),
    ("<normalize>I'm here, OK?</normalize>", "I am here OK"),
    ("<denormalize>example dot org</denormalize>", "example.org"),
    ("<formal>jean-luc's BIG day</formal>", "Jean-Luc's Big Day"),
    ('<uppercase>a<b>é</b></uppercase><lowercase>B</lowercase> <uppercase index="2"/>', "AÉb TWO"),
    ("<sentence>we met Emma. then left</sentence>", "We met Emma. Then left"),
    ("<explode>ab, कि</explode>", "a b कि"),
    ("<first>a b c</first>/<rest>a b c</rest>/<rest>a</rest>/<first> </first>", "a/b c/NIL/NIL"),
    ("<id/> <size/> <vocabulary/>", "local 4 5"),
    ("<program/>/<version/>", "Dinah {0}/{0}".format(metadata.version("dinah"))),
    ("a<javascript>1</javascript><system>ls</system><gossip>g</gossip>b", "ab"),
    ('<sraix default="none">q</sraix> <sraix bot="other">q</sraix>', "none SRAIXFAILED"),
    ("<eval>a</eval><wibble>b</wibble><UPPERCASE>c</UPPERCASE>", "abC"),
    ('a \n b<uppercase xml:space="preserve">c  d</uppercase>', "a bC  D"),
]


@pytest.mark.parametrize(("template", "expected"), CASES)
def test_template(tmp_path, template, expected):
    rules = {"TRY * AND *": template, "ECHO *": "<star/>", "ONE": "uno", "PEEK": '(<get var="v"/>)'}
    assert talk(load(tmp_path, rules, FILES), "try one and Two") == [expected]


def test_defaults_stand_for_what_is_unset(tmp_path):
    template = (
        '<get name="x"/> <bot name="x"/> <map name="x">k</map> <star/> <get name="mood"/> '
        '<condition name="x"><li value="*">set</li><li value="G">default</li></condition>'
        '<condition name="mood" value="*">set</condition>'
    )
    files = {
        "bot.properties": "default-get:g\ndefault-property:p\ndefault-map:m\nnullstar:n",
        "bot.toml": '[defaults]\nmood = "calm"',
    }
    assert talk(load(tmp_path, {"GO ^": template}, files), "go") == ["g p m n calm default"]


def test_history(tmp_path):
    recall = (
        '<input/>|<input index="3"/>|<request/>|<response index="2"/>|'
        '<that/>|<that index="1,2"/>|<that index="2,*"/>|<request index="9"/>'
    )
    bot = load(tmp_path, {"RECALL": recall, "*": "Said <star/>."})
    assert talk(bot, "zero", "One. Two!", "recall")[-1].split("|") == [
        *("recall", "One", "One. Two!", "Said zero."),
        *("Said Two", "Said One", "Said zero.", ""),
    ]


def answer_at(folder, template, when):
    engine = Engine.load(write_bot(folder, {"a.aiml": aiml({"*": template})}))
    return engine.run(ClientRecord(), TurnRequest("go", "ann", now=when.timestamp())).reply.text


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('timezone="0"', "Sun Mar 05 14:07:09 UTC 2023"),
        ('timezone="7" format="%A %-d %B, %I:%M %p 100%"', "Sunday 5 March, 07:07 AM 100%"),
        ('timezone="Asia/Kathmandu" format="%R"', "19:52"),
        (
            'timezone="-5.5" jformat="EEEEEE MMMMMMMMM d, YYYY \'at\' h:mm a"',
            "Sunday March 5, 2023 at 7:37 PM",
        ),
        ('timezone="-1" format="%R"', "15:07"),
        ('timezone="UTC+1" format="%R"', "15:07"),
        ('timezone="-03:30" jformat="HH:mm X XX XXX"', "10:37 -03 -0330 -03:30"),
        ('timezone="14" jformat="k kk K KK h"', "24 24 0 00 12"),
        ('timezone="0" jformat="k K SSS X G F W DD"', "14 2 000 Z AD 1 2 64"),
        ("timezone='0' jformat=\"h 'o''clock', ''yy\"", "2 o'clock, '23"),
        ('timezone="+1" locale="es_ES" format="%A %d %B"', "domingo 05 marzo"),
        ('timezone="../nowhere" locale="xx_?" format="%B %Y"', "March 2023"),
    ],
)
def test_date(tmp_path, attributes, expected):
    when = datetime(2023, 3, 5, 14, 7, 9, tzinfo=UTC)
    assert answer_at(tmp_path, f"<date {attributes}/>", when) == expected


@pytest.mark.parametrize(
    ("form", "style", "start", "end", "expected"),
    [
        ('format="%B %d"', "days", '<date format="%B %d"/>', "March 15", "10"),
        ('jformat="MMMMMMMMM dd, yyyy"', "years", "March 06, 2000", "March 5th 2023", "22"),
        ('format="%F"', "months", "2023-03-05", "2022-12-05", "-3"),
        ('format="%H:%M"', "minutes", "09:00", "10:30", "90"),
        ('format="%F"', "days", "soon", "2022-12-05", "unknown"),
    ],
)
def test_interval(tmp_path, form, style, start, end, expected):
    template = (
        f"<interval {form}><style>{style}</style><from>{start}</from><to>{end}</to></interval>"
    )
    assert answer_at(tmp_path, template, datetime(2023, 3, 5, 12)) == expected


def teaching(tag):
    lesson = category("<eval><star/></eval>", 'It is <eval><star index="2"/></eval><star/>')
    return {
        "* MEANS *": f"<{tag}>{lesson}</{tag}><sr/>",
        "_ NOW": "urgent",
        "HI": "Hello",
        "*": "?",
    }


@pytest.mark.parametrize(
    ("tag", "learning", "for_others"),
    [
        ("learn", "open", "Hello"),
        ("learnf", "review", "Hello"),
        ("learnf", "off", "Hello"),
        ("learnf", "open", "It is new"),
    ],
)
def test_learning_applies_at_once_and_replaces(tmp_path, tag, learning, for_others):
    bot = load(tmp_path, teaching(tag), {"bot.toml": f'learning = "{learning}"'})
    replies = talk(bot, "hi means old", "hi means new", "hi", "go now means x", client="ann")
    assert replies == ["It is old", "It is new", "It is new", "urgent"]
    assert talk(bot, "hi", client="bob") == [for_others]


def test_what_a_client_teaches_stays_text(tmp_path):
    bot = load(tmp_path, teaching("learnf"))
    talk(bot, "a * b _ c means x <srai>hi</srai> +~unix('id') + y")
    assert talk(bot, "a b c", "a any b thing c") == [
        "It is x <srai>hi</srai> +~unix('id') + y",
        "?",
    ]


def test_a_dropped_lesson_leaves_its_teacher_too(tmp_path):
    engine, record = (
        Engine.load(write_bot(tmp_path, {"a.aiml": aiml(teaching("learnf"))})),
        ClientRecord(),
    )
    outcome = engine.run(record, TurnRequest("hi means rude", "ann"))
    record.apply(outcome.change)
    assert engine.run(record, TurnRequest("hi", "ann")).reply.text == "It is rude"
    engine.share([], {outcome.lessons[0].lesson})
    assert engine.run(record, TurnRequest("hi", "ann")).reply.text == "Hello"


def test_a_stored_lesson_of_format_1_still_answers(tmp_path):
    import msgspec

    stored = (
        '{"learned": [{"language": "aiml", "pattern": "$WHO IS <set>number</set> *", "shown": "",'
        ' "template": ["No. ", ["star", {"index": "1"}, []],'
        ' ["html:b", {}, [["eval", {}, [" x"]]]]]}]}'
    )
    record = msgspec.json.decode(stored, type=ClientRecord)
    engine = Engine.load(write_bot(tmp_path, {"a.aiml": aiml({"*": "?"})}))
    assert engine.run(record, TurnRequest("who is 7 today", "ann")).reply.html == "No. 7<b> x</b>"


def test_a_bot_may_answer_a_failed_sraix_itself(tmp_path):
    bot = load(tmp_path, {"ASK": "<sraix>q</sraix>", "SRAIXFAILED": "I am offline."})
    assert talk(bot, "ask") == ["I am offline."]


def test_a_clients_words_are_one_argument_of_a_command_and_never_an_option(tmp_path):
    rules = {"SAY *": "<system>echo -n 'a b' <star/></system>", "RUN *": "<system><star/></system>"}
    engine = Engine.load(write_bot(tmp_path, {"a.aiml": aiml(rules)}))
    engine.commands = {"echo"}
    with pytest.raises(NeedsAnswer) as stop:
        engine.run(ClientRecord(), TurnRequest("say x'; rm $HOME", "ann", answers={}))
    assert stop.value.call.arguments == ("-n", "a b", "x'; rm $HOME")
    for text in ("say -rf", "run echo hi", "run rm"):
        assert (
            "refused" in engine.run(ClientRecord(), TurnRequest(text, "ann", answers={})).notes[0]
        )
