import csv
import io
from collections import defaultdict

import pytest

from dinah.interpreter.engine import Engine
from dinah.interpreter.languages.forms.tally import FormTally, count_events, tally_forms
from dinah.interpreter.local import LocalTurns
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.store import FileStore
from support.admin import UNRULY, Operator, steers_nothing
from support.bots import write_bot
from support.forms import NO_MEANING, ROOM, form

FORMULA = '=1+1,"é"\n@x'


@pytest.fixture
def engine(tmp_path):
    files = {"note.form.toml": form(age="number", note="text"), "room.form.toml": ROOM}
    return Engine.load(write_bot(tmp_path / "desk", files | {"bot.toml": NO_MEANING}))


@pytest.fixture
def operator(tmp_path, engine):
    said = {"ann": ["30", FORMULA], "bob": ["40", UNRULY], "cat": ["50", "cancel"]}
    with FileStore(tmp_path / "data") as store:
        turns = LocalTurns(engine, store, logged=True)
        for client, messages in said.items():
            for text in ["begin", *messages]:
                turns.take(TurnRequest(text, client))
    return Operator(tmp_path / "data")


def test_finished_forms_are_listed_until_their_client_is_forgotten(operator):
    ann, bob = operator.json("forms")["submissions"]
    assert ann.pop("time") <= bob["time"]
    values = {"age": "30", "note": FORMULA}
    assert ann == {"bot": "desk", "form": "note", "client": "ann", "values": values}
    assert steers_nothing(listing := operator("forms")) and "age   40" in listing
    assert operator.json("forms", "--form", "room") == {"submissions": []}
    operator("clients", "forget", "ann")
    assert operator.json("forms") == {"submissions": [bob]}


def test_no_cell_of_the_export_is_a_formula(operator):
    table = operator("forms", "--csv", "--client", "ann").removeprefix("\ufeff")
    [row] = csv.DictReader(io.StringIO(table))
    assert (row["client key"], row["age"], row["note"]) == ("ann", "30", "'=1+1,\"é\"\n'@x")


def test_a_replay_is_tallied(engine):
    turns, counts = LocalTurns(engine), defaultdict(int)
    conversations = [
        ["begin", "30", "hello", "begin", "x", "y"],
        ["begin", "30", "cancel"],
        ["book a room", "tomorrow", "book a room for 2 tomorrow at 3"],
        ["book a room for 2 tomorrow at 3", "yes", "try again"],
    ]
    for client, messages in enumerate(conversations):
        for text in messages:
            count_events(counts, turns.take(TurnRequest(text, str(client))).form_events)
    assert tally_forms(counts) == [
        FormTally("note", 3, 1, {"age": 1, "note": 1}),
        FormTally("room", 2, 1, {"(confirm)": 1}),
    ]
