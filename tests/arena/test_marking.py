"""Replies in the manner of language models and of chatbots. All are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.tools.arena.marking import chosen_option, request_for, with_options
from dinah.tools.arena.state import Question

KITE = Question(
    "The kite stuck in the tree as it was leafy. What was leafy?", ["the kite", "the tree"], 1
)
BOX = Question("Which?", ["the blue box", "the red box"], 1)
LID = Question("The lid did not fit the box. What was too big?", ["the box", "the box lid"], 1)
YES = Question("Is the kite red?", ["yes", "no"], 1)
SUM = Question("Ann had 3 and lost 2. How many are left?", ["2", "1"], 1)

SECOND = [
    (KITE, reply)
    for reply in (
        "2", "2.", "(2)", "#2", "Two", "Option 2", "option two.", "The answer is 2.", "**2**",
        "the tree", "The tree.", "Tree", "the tere", "The tree?", "2: the tree", "2) The tree",
        "It was the tree.", "I think it's the tree.", "The second one.", "the latter",
        "Answer: 2", "**Answer:**\n\n2: the tree", '{"answer": 2}', r"$\boxed{2}$",
        "The tree was leafy.", "Not the kite.", "The tree, not the kite.",
        "It is not the kite, it is the tree.", "The tree rather than the kite.",
        "The tree, because kites do not have leaves.", "Kites are not leafy, but trees are.",
        "Sure! The correct option is 2: the tree. A kite is made of paper.",
        "“It” refers to the tree, since the kite got caught in its leaves.",
        "1. The kite: has no leaves.\n2. The tree: has leaves.\nFinal answer: 2",
        "First, consider the kite. It has no leaves. So I would go with the tree.",
        "The answer is 1. Wait, that is wrong. The answer is 2.",
        "The kite stuck in the tree because the tree was leafy.",
        f"{with_options(KITE)} The tree.", "Option 1 is wrong; option 2 is correct.",
        "The leafy tree.", "If the kite were leafy, it would not fly. So the tree is leafy.",
        "In this sentence it is the tree.", "<answer>2</answer>", "It must have been the tree.",
        "A leafy kite would be odd. The answer has to be the tree.",
    )
] + [
    (BOX, "It is the red one"), (BOX, "2: the red box"), (LID, "It was the lid."),
    (YES, "No."), (YES, "No, it is blue."), (SUM, "1"), (SUM, "The answer is 1."),
]  # fmt: skip
NEITHER = [
    (KITE, reply)
    for reply in (
        KITE.text, with_options(KITE), request_for(KITE), "The kite stuck in the tree.",
        f"Why do you say {KITE.text} Why do you say 1: the kite, or 2: the tree?",
        "I like trees.", "Tell me more about the tree.", "Do you have a kite?", "I have 2 cats.",
        "1 or 2", "The kite or the tree?", "The answer is either 1 or 2.", "Both.", "Neither.",
        "The kite. The tree.", "1: the tree", "3", "I do not know.", "One moment, please.", "…",
        "I can only answer 1 question at a time.",
    )
] + [(BOX, "a box"), (BOX, "the blue box or the red box?"), (YES, "I have no idea.")]  # fmt: skip


@pytest.mark.parametrize(("question", "reply"), SECOND, ids=range(len(SECOND)))
def test_a_choice_is_read_however_it_is_put(question, reply):
    assert chosen_option(question, reply) == 1


@pytest.mark.parametrize(("question", "reply"), NEITHER, ids=range(len(NEITHER)))
def test_parroting_hedging_and_small_talk_choose_nothing(question, reply):
    assert chosen_option(question, reply) is None


def test_a_name_follows_its_option_and_a_number_its_place():
    swapped = Question(KITE.text, KITE.options[::-1], 0)
    assert [chosen_option(swapped, reply) for reply in ("It is the tree.", "It is 2.")] == [0, 1]
    assert chosen_option(LID, "It was the box.") == 0


def test_a_number_is_not_asked_for_where_it_would_be_ambiguous():
    assert "its number" in request_for(KITE)
    assert "its number" not in request_for(SUM)


@given(st.lists(st.text("ab 12?@.", max_size=9), min_size=4, max_size=4))
def test_any_text_can_be_marked(texts):
    assert chosen_option(Question(texts[0], texts[1:3], 0), texts[3]) in (0, 1, None)
