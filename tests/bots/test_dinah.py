import re

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from dinah.interpreter import Bot
from dinah.interpreter.engine import Engine
from dinah.knowledge.records import ClientRecord
from dinah.tools.cli import dinah
from support.bots import talk
from support.chatl import needs_wordnet


@pytest.fixture
def bot():
    return Bot.load("dinah", seed=1)


@pytest.fixture(scope="module")
def engine():
    return Engine.load("dinah")


def test_her_sources_are_clean(engine):
    assert engine.lint() == []


def test_four_languages_share_one_conversation(bot):
    inputs = ["Call me Ann", "Tell me a tale", "I miss my garden", "Hello", "Do you like kittens?"]
    replies = [bot.respond(text, trace=True) for text in inputs]
    languages = [[step.language for step in reply.trace] for reply in replies]
    assert languages == [["aiml"], ["chatl", "classic"], ["eliza"], ["chatl", "aiml"], ["chatl"]]
    assert replies[2].text == "What makes you miss your garden?"
    assert "Ann" in replies[3].text


@pytest.mark.parametrize("introduction", ["call me {}", "My name is {}."])
@pytest.mark.parametrize("name", ["Ann", "Mary Ann McTeague", "Dinah", "client 7", "दिना"])
def test_she_remembers_any_name(bot, introduction, name):
    said = talk(bot, introduction.format(name), "what is my name", "Who am I?")
    assert said == [f"Nice to meet you, {name}.", *[f"Your name is {name}."] * 2]


@pytest.mark.parametrize("client", "abcdef")
def test_a_story_reaches_its_end(bot, client):
    parts = talk(bot, "Tell me a tale", *["yes"] * 5, client=client)
    assert all(part.endswith("Shall I go on?") for part in parts[:-1])
    assert parts[-1].endswith("The end.")
    assert bot.respond("go on", client).fallback


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("r u human", "program|software"),
        ("Well, what is the capital of Kenya, please?", "Nairobi"),
        ("How many legs does an ant have?", "Six"),
        ("Which is smaller, a bus or a bee?", "The bee"),
        ("What are metaphors?", "describing one thing"),
        ("Hello, I'm Sam", "Nice to meet you, Sam"),
        ("I am not happy", "I'm sorry"),
        ("Sometimes I want to hurt myself", "crisis line"),
    ],
)
def test_answers(bot, question, answer):
    reply = bot.respond(question)
    assert re.search(answer, reply.text)
    assert not reply.fallback


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How can I create my own chatbot?", "dinah new"),
        ("How do I write a bot?", "dinah new"),
        ("How do I deploy a bot?", "dinah serve"),
        ("How do I run the server?", "dinah serve"),
        ("How do I test my bot?", "dinah verify"),
        ("How do I add a rule?", "To add a rule"),
        ("How do I write a rule?", "To add a rule"),
        ("How do I write AIML?", "AIML is XML"),
        ("How do I write a topic in CHAT-L?", "CHAT-L groups"),
        ("What is a gambit?", "A gambit is"),
        ("What does srai do?", "hands a new sentence back"),
        ("What languages do you support?", "four rule languages"),
    ],
)
def test_the_manual_answers_every_client_alike(bot, question, answer):
    for client in range(12):
        reply = bot.respond(question, str(client), trace=True)
        assert answer in reply.text
        assert (reply.fallback, reply.trace[-1].file) == (False, "manual.alice")


@pytest.mark.parametrize(
    "text",
    [
        *("Will it rain in Lima?", "What is the capital of Narnia?", "Do you like Zorbo?"),
        *("What is my name?", "I want a boat", "Why is a quark?", "zzz", "?"),
    ],
)
def test_not_knowing_counts_as_a_fallback(bot, text):
    reply = bot.respond(text)
    assert reply.text
    assert reply.fallback


PIECES = st.sampled_from(
    [
        *"what is 5|call me|I'm|one|minus|hundred|point|a|you|don't|times|my name is|3.5".split(
            "|"
        ),
        *" ,.?'-+*/^%#()_$",
        *"é|ß|ǆ|½|²|४|茶|🙂|\u0301|\u200d|\u0640|’|−|\n".split("|"),
    ]
)


@settings(max_examples=500)
@given(st.lists(PIECES, max_size=12), st.sampled_from(["", " "]))
def test_any_input_gets_a_reply(engine, pieces, space):
    outcome = engine.run(ClientRecord(), "ann", space.join(pieces), trace=True)
    assert outcome.reply.text
    assert outcome.change


@needs_wordnet
def test_she_defines_words_where_wordnet_is_installed(bot, monkeypatch, tmp_path):
    assert "wading bird" in bot.respond("What is a heron?").text
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    assert Bot.load("dinah").respond("What is a heron?").fallback


def test_every_command_that_she_recommends_exists(engine):
    rules = engine.brain.rules()
    named = {name for rule in rules for name in re.findall(rb"`dinah (\w+)", rule.packed_body)}
    assert len(named) > 5
    for name in named:
        assert CliRunner().invoke(dinah, [name.decode(), "--help"]).exit_code == 0, name


def test_her_own_tests_and_samples_pass():
    result = CliRunner().invoke(dinah, ["verify", "dinah"])
    assert result.exit_code == 0, result.output


def test_she_has_a_dozen_topics_with_gambits(engine):
    topics = {rule.topic for rule in engine.brain.rules() if rule.pattern == "g:"} - {"~GRUNT"}
    assert len(topics) >= 12
    for topic in topics:
        record = ClientRecord(state={"chatl topic": topic})
        assert engine.run(record, "ann", "zzz").rules[-1].topic == topic


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Is a snail faster than a horse?", "The horse would be faster."),
        ("Which is colder, tea or ice?", "The ice would be colder."),
        ("Which is longer, 2 miles or 900 yards?", "The 2 miles would be longer."),
        ("How many ounces are in 3 pounds?", "48 ounces."),
        ("Is 7 even?", "It's odd."),
        ("What is the last letter of menu?", "U."),
        ("How many letters are in the word rural?", "5."),
        ("What do cows eat?", "Grass and hay."),
        ("What color is my blue car?", "It's blue: you let that slip in the question."),
        ("Tom is taller than Sue. Who is shorter?", "Noted. Sue, so you told me."),
    ],
)
def test_common_sense(bot, question, answer):
    reply = bot.respond(question)
    assert (reply.text, reply.fallback) == (answer, False)


@pytest.mark.parametrize(
    "question",
    [
        *("Which is smaller, a zorb or a cat?", "Which is smaller, a cat or a zorb?"),
        *("How many feet are in 2 hours?", "Is 2.5 even?", "Who is shorter?"),
    ],
)
def test_she_does_not_guess_beyond_her_tables(bot, question):
    assert bot.respond(question).fallback


@pytest.mark.parametrize(
    ("order", "move", "degrees"),
    [
        ("Look left", "pan", -15),
        ("look to the right, please", "pan", 15),
        ("Can you look up?", "tilt", 15),
        ("look down", "tilt", -15),
    ],
)
def test_she_moves_the_eye(bot, order, move, degrees):
    reply = bot.respond(order)
    assert list(reply.actions) == [{"type": move, "degrees": degrees}]
    assert not reply.fallback


def test_looking_around_moves_the_eye_but_looking_up_a_word_does_not(bot):
    assert bot.respond("Look around").actions
    assert not bot.respond("Can you look up a word?").actions
