"""The example and the small installation that docs/games.md describes."""

import random
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from support.bots import aiml, write_bot
from support.programs import run_dinah

TOWN = Path(__file__).parents[2] / "docs" / "games"
GUIDE = TOWN.with_suffix(".md").read_text("utf-8")
# Stands in for an installation that has only the packages named in its first argument.
ONLY = """
import runpy, sys

class Only:
    def find_spec(self, name, path, target=None):
        top = name.partition(".")[0]
        if top in allowed or top.startswith("_sysconfigdata") or top.endswith("__mypyc"):
            return next(filter(None, (f.find_spec(name, path, target) for f in finders)), None)

allowed = {"dinah", *sys.stdlib_module_names, *sys.argv.pop(1).split()}
finders, sys.meta_path = sys.meta_path, [Only()]
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""
[SMALL] = re.findall(r"^pip install (.*)", GUIDE, re.MULTILINE)


@pytest.fixture
def run_with(monkeypatch, tmp_path):
    monkeypatch.delenv("DINAH_CACHE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def run(packages, *arguments, stdin=""):
        command = [sys.executable, "-P", "-X", "utf8", "-c", ONLY, packages, *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")

    return run


def test_the_guides_conversation_needs_only_the_small_packages(run_with):
    typed, replies = zip(*re.findall(r"^> (.*)\n(.*)", GUIDE, re.MULTILINE), strict=True)
    done = run_with(f"{SMALL} lemminflect", TOWN / "play.py", stdin="\n".join(typed))
    assert done.stdout.splitlines() == list(replies), done.stderr


def test_an_aiml_bot_needs_only_the_small_packages(run_with, tmp_path):
    rules = {"<set>gifts</set> *": '<star index="2"/> <date format="%Y"/> <sraix service="s"/>'}
    script = """
import datetime, sys
from dinah.interpreter import Bot
from dinah.knowledge.store import FileStore
with FileStore(sys.argv[1] + "/data") as store:
    bot = Bot.load(sys.argv[1] + "/bot", store=store, services={"s": lambda fields: "ok"})
    bot.restore(bot.snapshot())
    print(bot.respond("tea नमस्ते", now=datetime.datetime(2026, 6, 1)).text)
"""
    write_bot(tmp_path, {"bot/a.aiml": aiml(rules), "bot/sets/gifts.txt": "tea", "a.py": script})
    done = run_with(SMALL, tmp_path / "a.py", tmp_path)
    assert done.stdout == "नमस्ते 2026 ok\n", done.stderr
    assert "No module named 'msgspec'" in run_with("", tmp_path / "a.py", tmp_path).stderr


def test_a_player_wins_a_sword_and_loads_a_save(monkeypatch):
    monkeypatch.setattr(random, "randint", max)
    game = runpy.run_path(TOWN / "play.py")["Game"]()
    game.go("innkeeper")
    saved = game.save()
    for _ in range(2):
        assert game.say("Yes") == "You throw a 6. You win."
        game.go("smith")
        assert game.say("yes") == "It is yours."
        assert (game.world["gold"], game.world["bag"]) == (0, ["sword"])
        assert game.go("innkeeper") == "You again."
        game.load(saved)


def test_the_characters_pass_their_checks():
    for name in ("smith", "innkeeper"):
        assert run_dinah("lint", TOWN / name, "--strict").returncode == 0
    assert run_dinah("verify", TOWN / "innkeeper").stdout.startswith("2 passed, 0 failed")
