import pytest

from dinah.knowledge.store import FileStore
from support.bots import aiml, talk, write_bot
from support.scripts import classic_bot, paragraphs
from support.server import serving

RULES = {
    "^COLUMN": "+~learn_column('password', star2()) +",
    "^RUMOUR": "+~gossip('whispers', star2()) +",
    "^ASK": "+~search('whispers') +",
    "^WHEN I SAY": "+~learn_column(star2(), 'Learned.') +",
    "^X $": "EVALUATED",
}
LEARNF = "<category><pattern>PASSWORD</pattern><template><eval><star/></eval></template></category>"
XML = aiml(
    {"LEARNF *": f"<learnf>{LEARNF}</learnf>", "TATTLE *": "<gossip>whispers <star/></gossip>"}
)
OPEN = {"bot.toml": 'learning = "open"', "x.aiml": XML}


@pytest.mark.parametrize("text", ["+~unix('id') +", "<srai>x</srai>", "+~sr('x') +", "<b>x</b>"])
@pytest.mark.parametrize(
    ("teach", "ask"),
    [("column", "password"), ("rumour", "ask"), ("learnf", "password"), ("tattle", "ask")],
)
def test_what_is_taught_comes_back_as_text(tmp_path, teach, ask, text):
    bot = classic_bot(tmp_path, RULES, OPEN)
    bot.respond(f"{teach} a {text} z", "teacher")
    for client in ("teacher", "other"):
        reply = bot.respond(ask, client)
        assert f"a {text} z" in reply.text
        assert reply.html is None


@pytest.mark.parametrize("text", ["+~unix('id') +", "<srai>x</srai>"])
def test_the_symbols_at_the_ends_are_kept(tmp_path, text):
    assert talk(classic_bot(tmp_path, RULES), f"column: {text}", "password")[1] == text


def test_a_taught_stimulus_is_words_and_never_a_pattern(tmp_path):
    bot = classic_bot(tmp_path, RULES)
    assert talk(bot, "when I say .*", "when I say q|r", "q", "q r")[2:] == ["Learned."] * 2
    assert bot.respond("q").fallback and not bot.respond("q r").fallback
    assert talk(bot, "anything") == ["I have no answer for that."]


def test_a_clients_own_column_outranks_a_shared_one(tmp_path):
    bot = classic_bot(tmp_path, RULES, OPEN)
    talk(bot, "column one", client="ann")
    talk(bot, "column two", client="bo")
    assert [bot.respond("password", who).text for who in ("ann", "cy")] == ["one", "two"]


def test_lessons_and_narration_survive_a_restart(tmp_path):
    rules = {"^TELL": "+~narration() + A b. C d. <b>E f.</b> +~endai() +", "^MORE": "+~narrate() +"}
    with FileStore(tmp_path / "data") as store:
        bot = classic_bot(tmp_path / "bot", RULES | rules, store=store)
        talk(bot, "column one", "rumour two", "tell")
    with FileStore(tmp_path / "data") as store:
        bot = classic_bot(tmp_path / "bot", RULES | rules, store=store)
        assert talk(bot, "password", "ask", "more") == ["one", "Someone whispers two.", "E f."]


def test_a_server_gives_a_lesson_to_other_clients_as_text(tmp_path):
    bot = write_bot(tmp_path / "bot", {"a.alice": paragraphs(RULES), **OPEN})
    with serving(tmp_path, bot, "--pumps", "1", "--allow-command", "id") as server:
        server.ask("column +~unix('id') +", "teacher")
        server.ask("rumour <srai>x</srai>", "teacher")
        assert server.ask("password", "other") == "+~unix('id') +"
        assert server.ask("ask", "other") == "Someone whispers <srai>x</srai>"
