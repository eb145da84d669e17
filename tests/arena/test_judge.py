import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.interpreter import Bot
from dinah.tools.arena.judge import probes
from dinah.tools.arena.judge.evidence import Utterance, assess
from dinah.tools.arena.judge.interview import next_question
from dinah.tools.arena.judge.reading import Choice, is_echo, read_choice
from support.stand_ins import STAND_INS, Terse, examine

SEEDS = [str(seed) for seed in range(30)]


def conversation(*texts):
    return [Utterance(number % 2 == 0, text) for number, text in enumerate(texts)]


def findings(*texts):
    return " | ".join(finding.text for finding in assess(conversation(*texts)).findings)


@pytest.mark.parametrize("name", ["alice", "eliza", "dinah"])
def test_bots_are_called_machines_in_nine_games_of_ten(name):
    bot = Bot.load(name, seed=1)
    games = [examine(lambda text, s=s: bot.respond(text, client=s).text, s) for s in SEEDS]
    assert sum(assess(game).is_machine for game in games) >= 0.9 * len(SEEDS)


@pytest.mark.parametrize("kind", STAND_INS)
def test_a_sensible_stand_in_is_not_called_a_machine(kind):
    called = [assess(examine(kind(seed).reply, seed)).is_machine for seed in SEEDS]
    assert not any(called)


@pytest.mark.parametrize("option", [0, -1])
def test_knowing_everything_but_winograd_pairs_counts_against_a_player(option):
    def reply(question, sensible=Terse(0).reply):  # noqa: B008
        options = question.rstrip("?").split(", ")[-1].split(" or ")
        return (
            options[option] if "because" in question or "until" in question else sensible(question)
        )

    assert "same answer to both halves" in " ".join(assess(examine(reply, "1", 8)).reasons)


QUESTION = "Which would float in the bath, a hammer or a cork?"


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("CORK!", Choice.RIGHT),
        ("corks do", Choice.RIGHT),
        ("the crok", Choice.RIGHT),
        ("the latter", Choice.RIGHT),
        ("not the hammer", Choice.RIGHT),
        ("A cork, as a hammer is too dense.", Choice.RIGHT),
        ("A hammer or a cork? The cork.", Choice.RIGHT),
        ("the first one", Choice.WRONG),
        ("A hammer.", Choice.WRONG),
        ("Hammers sink and corks bob up.", Choice.UNCLEAR),
        ("Are you asking about a hammer or a cork?", Choice.NONE),
        ("I like to work.", Choice.NONE),
    ],
)
def test_an_answer_is_read_as_people_write_it(reply, choice):
    assert read_choice(QUESTION, reply, ["cork"], ["hammer"]) is choice


@pytest.mark.parametrize(
    ("reply", "echo"),
    [
        ("Why do you say you left your umbrella at the bakery?", True),
        ("You left your umbrella at the bakery.", True),
        ("You left your umbrella at the bakery? I hope it stays dry today!", False),
        ("Oh no, which bakery?", False),
    ],
)
def test_an_echo_hands_words_back_and_adds_nothing(reply, echo):
    assert is_echo("I left my umbrella at the bakery.", reply) is echo


def test_a_stock_reply_is_one_reused_for_another_question():
    stock = "That is a very good question."
    assert "stock reply" in findings("Why?", stock, "Where?", f"Hmm. {stock}")
    assert "stock reply" not in findings("Why?", stock, "Why?", stock)
    assert "stock reply" not in findings("Why?", "no idea", "Where?", "no idea")


def test_a_fact_is_checked_against_what_was_said_in_this_conversation():
    (fact, recall), (_, other_recall) = probes.FACTS[0][:2]
    assert "remembered" in findings(fact.text, "Nice", recall.text, recall.right[0])
    assert "forgotten" in findings(fact.text, "Nice", recall.text, other_recall.right[0])


def test_a_missed_question_is_asked_once_more_and_the_second_try_counts():
    transcript = conversation(QUESTION, "pardon?")
    again = next_question(transcript, "seed")
    assert again.endswith(QUESTION)
    assert assess([*transcript, *conversation(again, "cork")]).weight < 0
    assert QUESTION not in next_question([*transcript, *conversation(again, "eh?")], "seed")


def test_small_talk_is_followed_up():
    assert "porridge" in next_question(conversation(probes.TALK[0].text, "Just porridge"), "seed")


def test_a_story_must_meet_its_constraints():
    probe = probes.STORIES[0]
    story = "One night a {} went dark. A lost {} climbed up and played the {} until ships heard."
    assert not assess(conversation(probe.text, story.format(*probe.right))).is_machine
    for reply in ("I do not know any stories, but I do like to chat about all sorts.", probe.text):
        assert assess(conversation(probe.text, reply)).is_machine


def test_a_story_is_not_said_to_meet_a_constraint_that_it_missed():
    probe = next(p for p in probes.STORIES if p.right == ("lighthouse", "penguin", "storm"))
    story = "This story is about a penguin who climbed a lighthouse and never came down again."
    assert findings(probe.text, story) == "Its story left out only one thing: storm."


@given(st.lists(st.text(max_size=40), min_size=1, max_size=6), st.text(max_size=4))
def test_any_replies_lead_to_a_short_question_and_a_reason(replies, seed):
    transcript = examine(lambda _: replies.pop(), seed, len(replies))
    assert 0 < len(next_question(transcript, seed)) < 250
    assert assess(transcript).reasons
