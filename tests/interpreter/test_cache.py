import shutil

import pytest

from dinah.interpreter import Bot
from dinah.interpreter.brain.compiler import compile_bot
from support.bots import aiml, load, talk, write_bot


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("own-cache")
    monkeypatch.setenv("DINAH_CACHE", str(folder))
    return folder


def test_a_bot_compiles_once_and_nothing_is_written_into_it(tmp_path, cache):
    brain = compile_bot(write_bot(tmp_path, {"a.aiml": aiml({"HI": "one"})}))
    inode = brain.stat().st_ino
    assert compile_bot(tmp_path).stat().st_ino == inode
    assert list(cache.iterdir()) == [brain]
    assert [path.name for path in tmp_path.iterdir()] == ["a.aiml"]


def test_any_change_to_the_sources_is_seen_and_old_brains_are_pruned(tmp_path, cache):
    for number in range(9):
        bot = load(tmp_path, {"HI": '<bot name="n"/>'}, {"b.properties": f"n:{number}"})
        assert talk(bot, "hi") == [str(number)]
    assert len(list(cache.iterdir())) == 6


@pytest.mark.parametrize(
    "damage", [lambda data: b"junk", lambda data: data[:5000], lambda data: b""]
)
def test_a_damaged_brain_is_compiled_again(tmp_path, cache, damage):
    brain = compile_bot(write_bot(tmp_path, {"a.aiml": aiml({"HI": "one"})}))
    brain.write_bytes(damage(brain.read_bytes()))
    assert talk(Bot.load(tmp_path), "hi") == ["one"]


def test_a_loaded_bot_outlives_its_cache(tmp_path, cache):
    bot = load(tmp_path, {"HI": "one"})
    shutil.rmtree(cache)
    assert talk(bot, "hi") == ["one"]


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, cache, monkeypatch):
    (cache / "file").touch()
    monkeypatch.setenv("DINAH_CACHE", str(cache / "file" / "below"))
    assert talk(load(tmp_path, {"HI": "one"}), "hi") == ["one"]
