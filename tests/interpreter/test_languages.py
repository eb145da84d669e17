import json
import re
from pathlib import Path

import pytest

from dinah.interpreter.engine import Engine
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord
from support.bots import aiml, write_bot
from support.programs import run_dinah
from support.server import serving

MANUAL = Path(__file__).parents[2] / "docs/architecture.md"


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """The manual's own example, saved where the manual says."""
    section = MANUAL.read_text().partition("## Adding a language")[2]
    name, code = re.search(r"as `(\S+\.py)`.*?```python\n(.*?)```", section, re.DOTALL).groups()
    monkeypatch.setenv("PYTHONPATH", str(write_bot(tmp_path / "site", {name: code})))
    return tmp_path / "site" / name


@pytest.fixture
def bot(tmp_path):
    return write_bot(tmp_path / "bot", {"a.pairs": "Opening hours = Nine.\nslip\nparking =\n"})


def test_a_language_from_outside_loads_answers_lints_and_replays(plugin, bot, tmp_path):
    assert run_dinah("chat", bot, stdin="opening hours?\n").stdout == "Nine.\n"
    lint = run_dinah("lint", bot).stdout
    assert "a.pairs:2: error: there is no =" in lint
    assert "a.pairs:3: warning: the answer is empty" in lint

    with serving(tmp_path, bot) as server, server.wire() as wire:
        assert wire.say("Opening hours") == "Nine."
        assert wire.say("Tea?") == "I have no answer for that."
    replay = run_dinah("onslaught", bot, "--data", tmp_path / "data", "--json", "--jobs", 2)
    found = json.loads(replay.stdout)
    assert (found["inputs"], found["fallbacks"]) == (2, 1)


def test_it_mixes_with_other_languages_and_an_edit_to_it_is_seen(plugin, bot):
    write_bot(bot, {"b.aiml": aiml({"WHEN": "<srai>opening hours</srai>"})})
    assert run_dinah("chat", bot, stdin="when\n").stdout == "Nine.\n"
    plugin.write_text(plugin.read_text().replace("answer.strip()", "answer.upper()"))
    assert run_dinah("chat", bot, stdin="when\n").stdout == "NINE.\n"


def test_a_stage_before_the_catch_alls_fires_the_rule_that_it_chooses(tmp_path):
    files = {"a.aiml": aiml({"HOURS": "Nine.", "TEA": "Yes.", "*": "Eh?"}), "b.alice": "Prose."}
    engine = Engine.load(write_bot(tmp_path, files))
    example = engine.normalizer.phrase("hours")
    engine.stages.later.insert(
        0,
        lambda turn, sentence: turn.answer_specific(example) if "OPEN" in sentence.words else None,
    )
    replies = [engine.run(ClientRecord(), TurnRequest(t)).reply for t in ("tea", "open?", "hm")]
    assert [(reply.text, reply.fallback) for reply in replies] == [
        ("Yes.", False),
        ("Nine.", False),
        ("Eh?", True),
    ]
