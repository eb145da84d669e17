"""Small forms, and a visitor who fills them in."""

from datetime import datetime
from itertools import count

from dinah.interpreter import Bot
from support.bots import write_bot

# A Monday.
NOW = datetime(2026, 3, 2, 8, 0)
BY_SPELLING = '[meaning]\nmodel = "none"\n'
NO_MEANING = "[meaning]\nenabled = false\n"
FAQ = """question,answer,then
Is there parking?,Parking is free.,
Are you open on Sunday?,We are closed on Sundays.,
Do you hire out rooms?,We do.,book a room
"""
ROOM = """start = ["book a room", "I need a meeting room"]
confirm = "{people} people on {date} at {time}. Shall I book it?"
service = "rooms"
done = "Booked. Your reference is {reference}."

[slots.date]
type = "date"
min = "today"
ask = "Which day?"

[slots.time]
type = "time"
ask = "What time?"

[slots.people]
type = "number"
min = 1
max = 12
ask = "For how many?"
"""


def form(head="", **slots):
    """A form that starts on "begin". Each slot is its type, and then any other lines."""
    tables = [
        f'[slots.{name}]\nask = "{name}?"\ntype = "{type}"\n{rest}\n'
        for name, lines in slots.items()
        for type, _, rest in [lines.partition("\n")]
    ]
    return f'start = "begin"\n{head}\n' + "".join(tables)


def load_form(folder, text, settings=NO_MEANING, files=None, **options):
    write_bot(folder, {"main.form.toml": text, "bot.toml": settings, **(files or {})})
    return Bot.load(folder, **options)


class Visitor:
    _numbers = count()

    def __init__(self, bot):
        self.bot, self.client, self.now = bot, f"visitor {next(self._numbers)}", NOW

    def say(self, *texts):
        """The last reply's text."""
        for text in texts:
            self.reply = self.bot.respond(text, self.client, now=self.now)
        return self.reply.text

    @property
    def values(self):
        return self.bot.predicates(self.client)
