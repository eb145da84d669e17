"""Small bots in the paragraph language and in ELIZA's notations."""

import random

from dinah.interpreter import Bot
from dinah.interpreter.engine import Engine
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord
from support.bots import write_bot


def paragraphs(rules):
    """A file of four lines a rule, from a table of pattern to template."""
    return "".join(f"{pattern}\n---->\n{template}\n\n" for pattern, template in rules.items())


def bot_of(folder, files, **options):
    return Bot.load(write_bot(folder, files), **{"seed": 1, **options})


def classic_bot(folder, rules, files=None, **options):
    return bot_of(folder, {"main.alice": paragraphs(rules), **(files or {})}, **options)


def engine_of(folder, files):
    return Engine.load(write_bot(folder, files))


def first_turn(engine, text, **options):
    return engine.run(ClientRecord(), TurnRequest(text, "ann", **options))


def mutations(text, pieces, count):
    """Seeded damage: cuts, copies, stray bytes and stray pieces of syntax."""
    chance = random.Random(1)
    for _ in range(count):
        data = bytearray(text.encode())
        for _ in range(chance.randint(1, 6)):
            at, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
            piece = chance.choice(pieces).encode()
            put = chance.choice([b"", piece, piece, data[other : other + 40], chance.randbytes(1)])
            data[at : at + chance.choice([0, 0, 1, 8])] = put
        yield bytes(data)


def saved_forms(text):
    """The ways in which editors save one text."""
    windows = text.replace("\n", "\r\n")
    return [
        windows.encode("utf-8-sig"),
        windows.encode("utf-16"),
        windows.encode("cp1252") + b"\x1a",
        text.replace("\n", "\r").encode(),
        text.replace("\n", " \t\n").encode(),
        f"\n\n{text.strip()}".encode(),
    ]
