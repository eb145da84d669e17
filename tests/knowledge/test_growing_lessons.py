"""Rules that are taken in one at a time answer as if all had been read at once."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinah.interpreter.brain.compiler import compile_bot
from dinah.interpreter.engine import Engine
from dinah.interpreter.languages.aiml import learning
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.lessons import LessonBook
from dinah.knowledge.clients.records import Change, ClientRecord, LearnedRule
from support.bots import aiml, write_bot


def teaching(tag, pattern, that="*"):
    return (
        f"<{tag}><category><pattern>{pattern}</pattern><that>{that}</that>"
        f'<template><eval><star index="2"/></eval></template></category></{tag}>OK'
    )


WORD = "<eval><star/></eval>"
RULES = {
    "OWN * IS *": teaching("learn", f"ASK {WORD}"),
    "ALL * IS *": teaching("learnf", f"ASK {WORD}"),
    "AFTER * IS *": teaching("learnf", f"ASK {WORD}", "OK"),
    "WILD * IS *": teaching("learnf", f"ASK {WORD} *"),
    "ASK A": "built in",
}
CLIENTS = ["ann", "bob", "cy"]
STEPS = st.tuples(
    st.sampled_from(CLIENTS),
    st.sampled_from(["own", "all", "all", "after", "wild", "approved", "dropped"]),
    st.sampled_from(["a", "b", "a b"]),
    st.booleans(),
)


@pytest.fixture(scope="module")
def brain(tmp_path_factory):
    path = compile_bot(write_bot(tmp_path_factory.mktemp("bot"), {"a.aiml": aiml(RULES)}))
    # The first engine raises the recursion limit, which Hypothesis wants left alone.
    Engine(path).close()
    return path


def answers(engine, record, client):
    asked = (TurnRequest(f"ask {words}", client) for words in ("a", "b", "a b", "b a"))
    return [engine.run(record, request).reply.text for request in asked]


@settings(max_examples=60)
@given(st.lists(STEPS, min_size=5, max_size=25))
def test_a_running_engine_agrees_with_one_that_has_just_started(brain, steps):
    engine, book = Engine(brain), LessonBook()
    records = {client: ClientRecord() for client in CLIENTS}
    for number, (client, verb, words, flag) in enumerate(steps):
        record = records[client]
        if verb in ("approved", "dropped"):
            book.add([each.revised(status=verb) for each in book.lessons()[-1 - flag :][:1]])
        else:
            outcome = engine.run(record, TurnRequest(f"{verb} {words} is {number}", client))
            record.apply(outcome.change)
            book.add(book.offer("b", client, outcome.lessons, approve=flag))
        engine.share(*book.shared("b"))
        fresh, reread = Engine(brain), LessonBook()
        reread.add(book.lessons())
        fresh.share(*reread.shared("b"))
        assert answers(engine, record, client) == answers(fresh, record, client)
        fresh.close()
    engine.close()


def test_a_new_rule_is_all_that_is_built(brain, monkeypatch):
    built, build = [], learning.learned_rule
    monkeypatch.setattr(learning, "learned_rule", lambda *parts: built.append(1) or build(*parts))
    engine, book, record = Engine(brain), LessonBook(), ClientRecord()
    for number in range(100):
        outcome = engine.run(record, TurnRequest(f"all w{number} is x", "ann"))
        record.apply(outcome.change)
        book.add(book.offer("b", "ann", outcome.lessons, approve=True))
        engine.share(*book.shared("b"))
    # Once for everyone, and twice at most for the teacher.
    assert 99 <= len(built) <= 300


def test_a_record_keeps_the_last_rule_of_a_key_in_the_first_ones_place():
    a, b, again = (LearnedRule("aiml", name[0], name, name) for name in ("a", "b", "again"))
    record = ClientRecord(learned=[a])
    for rule, expected in ((b, [a, b]), (again, [again, b])):
        record.apply(Change(1, ("", ""), 1, learned=[rule]))
        assert record.learned == expected
