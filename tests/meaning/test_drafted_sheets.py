"""A sheet that the onslaught drafted, lying beside the author's own files."""

import pytest

from dinah.interpreter import Bot
from dinah.tools.onslaught.drafting.wordings import COLUMNS
from support.bots import aiml, write_bot

HEADING = "\ufeff" + ",".join(COLUMNS)
DOUBTING = "[meaning]\nmodel = 'none'\nthreshold = 0.999\n"


@pytest.mark.parametrize(
    ("own", "row"),
    [
        ({"faq.csv": "question,answer\nOpening hours,Nine.\n"}, "Nine.,"),
        ({"z.aiml": aiml({"OPENING HOURS": "Nine."})}, "(none),OPENING HOURS"),
    ],
)
def test_a_button_shows_the_authors_words(tmp_path, own, row):
    draft = f"{HEADING}\nwhen r u lot open lol,{row}\n"
    bot = Bot.load(write_bot(tmp_path, own | {"drafts.faq.csv": draft, "bot.toml": DOUBTING}))
    assert bot.respond("when r u lot open").suggestions == ["Opening hours"]


def test_it_does_not_switch_off_a_bot_of_prose(tmp_path):
    files = {
        "herons.txt": "The heron waits by the pond.",
        "log.faq.csv": f"{HEADING}\nbig grey bird,(none),heron\n",
        "bot.toml": DOUBTING,
    }
    assert "waits" in Bot.load(write_bot(tmp_path, files)).respond("big grey bird").text
