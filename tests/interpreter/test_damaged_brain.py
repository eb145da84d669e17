import pytest

from dinah.interpreter import Bot
from dinah.interpreter.brain.compiler import compile_bot
from support.bots import aiml, write_bot

RULES = {f"WORD{n}": f"reply {n} " * 20 for n in range(500)}


def zeroed(share):
    def damage(data):
        at = int(len(data) * share)
        return data[:at] + bytes(len(data) // 8) + data[at + len(data) // 8 :]

    return damage


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-4096], lambda data: b"", *map(zeroed, (0, 0.2, 0.4, 0.6, 0.8))],
)
def test_a_damaged_brain_is_compiled_again(tmp_path, damage):
    brain = compile_bot(write_bot(tmp_path, {"main.aiml": aiml(RULES)}))
    inode = brain.stat().st_ino
    assert compile_bot(tmp_path).stat().st_ino == inode
    brain.write_bytes(damage(brain.read_bytes()))
    bot = Bot.load(tmp_path)
    assert [bot.respond(text).text for text in RULES] == [text.strip() for text in RULES.values()]
