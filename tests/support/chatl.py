import pytest

from dinah.interpreter import Bot
from dinah.knowledge.english.wordnet import find_wordnet

from .bots import write_bot

needs_wordnet = pytest.mark.skipif(find_wordnet() is None, reason="WordNet is not installed")


def load_script(folder, script, **options):
    return Bot.load(write_bot(folder, {"bot.chatl": script}), seed=1, **options)
