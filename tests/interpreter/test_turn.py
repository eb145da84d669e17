import copy

import msgspec
import pytest

from dinah.interpreter import Bot, InputTooLong
from dinah.interpreter.engine import Engine
from dinah.interpreter.outside import Call, NeedsAnswer, Result
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord
from support.bots import aiml, load, talk, write_bot

DIE = {"ROLL": f"<random>{''.join(f'<li>{n}</li>' for n in range(1000))}</random>"}
MEMORY = {"SET *": '<set name="x"><star/></set>', "GET": '[<get name="x"/>]'}


def engine_for(folder, rules, settings=""):
    return Engine.load(write_bot(folder, {"main.aiml": aiml(rules), "bot.toml": settings}))


def test_chance_comes_from_the_seed_the_client_and_the_turn(tmp_path):
    alone = talk(load(tmp_path, DIE), "roll", "roll", "roll", client="ann")
    bot = load(tmp_path, DIE)
    others = talk(bot, "roll", "roll", "roll", client="bob")
    assert talk(bot, "roll", "roll", "roll", client="ann") == alone
    assert len({*alone, *others, *talk(load(tmp_path, DIE, seed=2), "roll", client="ann")}) == 7


def test_clients_do_not_share_memory(tmp_path):
    bot = load(tmp_path, MEMORY)
    talk(bot, "set tea", client="ann")
    assert talk(bot, "get", client="bob") + talk(bot, "get", client="ann") == ["[]", "[tea]"]


def test_running_a_turn_leaves_the_record_alone(tmp_path):
    engine, record = engine_for(tmp_path, MEMORY), ClientRecord(predicates={"x": "old"})
    before = copy.deepcopy(record)
    outcome = engine.run(record, TurnRequest("set new", "ann"))
    assert record == before
    record.apply(outcome.change)
    assert record == ClientRecord(1, {"x": "new"}, [("set new", "new")])


@pytest.mark.parametrize(
    ("template", "limit"),
    [
        ("<srai>run</srai>", "200 reductions deep"),
        ("<srai>circle</srai>", "a reduction without end"),
        ("<srai>wide a a a a a a a a a a a a a a a a a a a a a a a a a</srai>", "200000 steps"),
        ('<condition name="x"><li value="no"/><li><loop/></li></condition>', "200000 steps"),
        ('<set name="x"><get name="x"/><get name="x"/></set><srai>run</srai>', "200000 steps"),
        ("<formal>" * 99 + "<srai>run</srai>" + "</formal>" * 99, "2000 tags open at once"),
        ("x" * 70_000, "a reply of more than 65536 bytes"),
        (f'<think><set name="y">{"x" * 270_000}</set></think>', "record of more than 262144"),
    ],
    ids=["deep", "circle", "wide", "loop", "doubling", "nested", "reply", "record"],
)
def test_a_turn_past_a_limit_gets_a_safe_reply_and_changes_nothing(tmp_path, template, limit):
    rules = {
        "RUN": f'<think><set name="x"><get name="x"/>new</set></think>{template}',
        "CIRCLE": "<srai>circle</srai>",
        "WIDE A *": "<srai>wide <star/></srai><srai>wide <star/></srai>",
    }
    outcome = engine_for(tmp_path, rules, 'safe_reply = "Oops."').run(
        ClientRecord(), TurnRequest("run", "ann")
    )
    assert (outcome.reply.text, outcome.reply.fallback, outcome.change) == ("Oops.", True, None)
    assert limit in outcome.notes[0]


def test_the_note_names_the_cycle(tmp_path):
    rules = {"GO": "<srai>a</srai>", "A": "<srai>b</srai>", "B": "<srai>a</srai>"}
    (note,) = engine_for(tmp_path, rules).run(ClientRecord(), TurnRequest("go", "ann")).notes
    assert note.endswith("cycle A (main.aiml:3) -> B (main.aiml:4) -> A (main.aiml:3)")


def test_recursion_may_go_as_deep_as_the_limit(tmp_path):
    bot = load(tmp_path, {"UM *": "<uppercase><sr/></uppercase>", "END": "done"})
    assert talk(bot, "um " * 200 + "end") == ["DONE"]
    assert bot.respond("um " * 201 + "end").fallback


def test_input_is_limited_in_bytes(tmp_path):
    bot = load(tmp_path, {"*": "fine"})
    assert talk(bot, "é" * 4096) == ["fine"]
    with pytest.raises(InputTooLong, match="8192 bytes"):
        bot.respond("é" * 4097)


def test_history_gives_way_before_a_record_passes_its_limit(tmp_path):
    engine, record = engine_for(tmp_path, MEMORY, "[limits]\nrecord_bytes = 1000"), ClientRecord()
    for _ in range(30):
        record.apply(engine.run(record, TurnRequest("set " + "x" * 100, "ann")).change)
    assert (record.turns, len(record.history)) == (30, 4)
    assert len(msgspec.json.encode(record)) < 1100


@pytest.mark.parametrize(
    ("text", "fallback"),
    [
        ("hi", False),
        ("zzz", True),
        ("via", True),
        ("aside", False),
        ("hi. zzz", True),
        ("shrug", True),
    ],
)
def test_fallback(tmp_path, text, fallback):
    rules = {
        "HI": "Hello",
        "VIA": "<srai>zzz</srai>",
        "ASIDE": "<think><srai>zzz</srai></think>Fine",
        "SHRUG": "Who knows",
        "*": "No idea",
    }
    bot = load(tmp_path, rules, {"bot.toml": '[fallbacks]\npatterns = ["shrug"]'})
    assert bot.respond(text).fallback is fallback


def test_with_no_rule_at_all(tmp_path):
    files = {
        "bot.toml": 'no_match_reply = "Eh?"\n[fallbacks]\nfiles = ["DODGE*"]',
        "more/dodges.aiml": aiml({"WHY": "Why not"}),
    }
    bot = load(tmp_path, {"VIA": "<srai>zzz</srai>", "HALF": "Yes <srai>zzz</srai>"}, files)
    replies = [bot.respond(text) for text in ("zzz", "via", "half", "why")]
    expected = [("Eh?", True), ("", True), ("Yes", False), ("Why not", True)]
    assert [(reply.text, reply.fallback) for reply in replies] == expected


def test_the_trace_lists_rules_outermost_first(tmp_path):
    bot = load(tmp_path, {"PLEASE *": "<sr/>", "FIND * IN *": "Found"})
    steps = bot.respond("Please find Emma in aisle 2", trace=True).trace
    assert [
        (s.input, s.pattern, s.that, s.topic, s.file, s.line, s.depth, s.captures) for s in steps
    ] == [
        (
            "PLEASE FIND EMMA IN AISLE 2",
            "PLEASE *",
            "*",
            "*",
            "main.aiml",
            2,
            0,
            ["find Emma in aisle 2"],
        ),
        ("FIND EMMA IN AISLE 2", "FIND * IN *", "*", "*", "main.aiml", 3, 1, ["Emma", "aisle 2"]),
    ]
    assert bot.respond("please find a in b").trace == []


def test_a_turn_stops_for_an_outside_answer_and_then_repeats_exactly(tmp_path):
    ask = '<sraix service="tide">at <star/></sraix>'
    settings = '[services.tide]\nurl = "http://127.0.0.1:9/"'
    engine, answers = engine_for(tmp_path, {"TIDE *": f"{ask}, {ask}"}, settings), {}
    for number, answer in enumerate([Result("high"), Result(error="no")], 1):
        with pytest.raises(NeedsAnswer) as stop:
            engine.run(ClientRecord(), TurnRequest("tide noon", "ann", answers=answers))
        assert stop.value.call == Call("service", "tide", ("at noon",), number)
        answers[stop.value.call] = answer
    outcome = engine.run(ClientRecord(), TurnRequest("tide noon", "ann", answers=answers))
    assert outcome.reply.text == "high, SRAIXFAILED"


def test_a_store_keeps_memory_and_learned_rules_over_a_restart(tmp_path):
    from dinah.knowledge.store import FileStore

    lesson = "<category><pattern>{0}</pattern><template><eval><star/></eval></template></category>"
    teach = f"<learn>{lesson.format('MINE')}</learn><learnf>{lesson.format('OURS')}</learnf>"
    with FileStore(tmp_path / "data") as store:
        files = {"bot.toml": 'learning = "open"\nno_match_reply = "?"'}
        bot = load(tmp_path / "bot", MEMORY | {"TEACH *": teach}, files, store=store)
        talk(bot, "set tea", "teach this", client="ann")
    with FileStore(tmp_path / "data") as store:
        bot = Bot.load(tmp_path / "bot", store=store)
        assert talk(bot, "get", "mine", "ours", client="ann") == ["[tea]", "this", "this"]
        assert talk(bot, "get", "mine", "ours", client="bob") == ["[]", "?", "this"]
