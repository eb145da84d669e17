"""The recipe in docs/services.md that sends fallbacks to a language model, as it is written."""

import os
import re
from pathlib import Path

import pytest

from support.bots import aiml, category, write_bot
from support.onslaught import findings
from support.server import serving
from support.services import JsonService

MANUAL = (Path(__file__).parents[2] / "docs" / "services.md").read_text("utf-8")
RECIPE = dict(re.findall(r"```(\w+)\n(.*?)```", MANUAL.partition("## Sending fallbacks")[2], re.S))
HOURS = category("WHEN DO YOU OPEN", "At nine.")
BOTS = {
    "aiml": {"a.aiml": aiml([HOURS, RECIPE["xml"]])},
    "chatl": {"a.aiml": aiml([HOURS]), "a.chatl": RECIPE["chatl"]},
}
QUESTION = 'My "kettle" leaks. Can it be mended?'


@pytest.mark.parametrize("language", BOTS)
def test_only_fallbacks_go_to_the_model_and_they_stay_fallbacks(tmp_path, language):
    completion = {"choices": [{"message": {"role": "assistant", "content": "Bring it in."}}]}
    with JsonService(lambda request: (200, completion)) as model:
        settings = RECIPE["toml"].replace("https://llm.example", model.url)
        bot = write_bot(tmp_path / "shop", BOTS[language] | {"bot.toml": settings})
        with serving(tmp_path, bot, env=os.environ | {"DINAH_SECRET_MODEL": "k-123"}) as server:
            said = [server.call(text=text, client="a") for text in ("When do you open?", QUESTION)]
            [request] = model.requests
            model.answer = lambda request: (503, {})
            said.append(server.call(text=QUESTION, client="b"))
    assert [(each["reply"], each["fallback"]) for each in said] == [
        ("At nine.", False),
        ("Bring it in.", True),
        ("I cannot answer that.", True),
    ]
    assert len(model.requests) == 2
    assert request.path == "/v1/chat/completions"
    assert request.headers["Authorization"] == "Bearer k-123"
    transcript = f"Visitor: When do you open?\nshop: At nine.\nVisitor: {QUESTION}"
    assert request.body["messages"][1]["content"] == f"{transcript}\n\nReply to: {QUESTION}"
    assert findings(bot, "--data", server.data)["fallbacks"] == 2
