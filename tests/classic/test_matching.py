import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.interpreter.languages.classic.patterns import PatternSet
from dinah.interpreter.languages.classic.slices import text_after
from dinah.interpreter.languages.literals import count_literals
from dinah.knowledge.clients.records import ClientRecord
from dinah.normalize import Normalizer
from support.bots import talk
from support.scripts import bot_of, classic_bot, engine_of, first_turn, paragraphs

NO_ANSWER = "I have no answer for that."


@pytest.mark.parametrize(
    ("pattern", "count"),
    [(".*", 0), (r"[A-Z]{2,3}\d\b", 0), ("^HI (A|B2)", 5), (r"(?i)(?P<x>A)\.[[:alpha:]]\pL", 1)],
)
def test_literals_are_counted(pattern, count):
    assert count_literals(pattern) == count


def test_most_literals_win_and_then_the_last_loaded(tmp_path):
    bot = classic_bot(tmp_path, {"GREEN TEA": "1", "TEA": "2", "POT": "3", "[A-Z]+ [A-Z]+ ": "4"})
    assert talk(bot, "green tea pot", "pot of tea", "a b", "a") == ["1", "3", "4", NO_ANSWER]


@pytest.mark.parametrize(
    ("pattern", "found", "not_found"),
    [
        ("^HI ", "hi", "high"),
        (" CAT ", "a cat", "a bobcat"),
        ("    ^YUH[ ]+$  ", "Yuh!", "yuh sure"),
        ("^hello", "HELLO", "oh hello"),
        ("^straße", "Straße", "strand"),
        ("^καλημέρα", "Καλημέρα", "καλή"),
        ("你好", "你好吗", "好你"),
        ("मेरो घर", "यो मेरो घर हो।", "मेरी घर"),
    ],
)
def test_a_pattern_as_people_write_it(tmp_path, pattern, found, not_found):
    bot = classic_bot(tmp_path, {pattern: "+~nullify(star2()) +Y", ".*": "N"})
    assert talk(bot, found, not_found) == ["Y", "N"]


@given(st.text("aB ,'’.-+<é好ßİ\"", max_size=12) | st.sampled_from(["I'm in", "a can't b"]))
def test_any_sentence_can_be_cut_anywhere(text):
    for sentence in Normalizer().sentences(text):
        normalized = sentence.normalized + " "
        tails = [text_after(sentence, normalized[:at]) for at in range(len(normalized) + 1)]
        assert tails[-1] == ""
        assert bool(tails[0]) == bool(sentence.words)


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return engine_of(tmp_path_factory.mktemp("bot"), {"a.alice": paragraphs({"A": "a"})})


ATOMS = ["A", "B", "AB ", "ÉA", " ", ".*", "(A|BB)", "[AB]+", "B?", "(AB)*", "^", " $", "A{2}"]


@given(
    st.lists(st.lists(st.sampled_from(ATOMS), min_size=1, max_size=4).map("".join), max_size=8),
    st.text("ABÉ ", max_size=12),
    st.sampled_from([1, 300]),
)
def test_the_set_agrees_with_a_loop(engine, patterns, text, times):
    turn = engine.blank_turn()
    turn.steps = 10**9
    text = text + "C" * (times - 1) * 30 + " "
    wanted = next((at for at, p in enumerate(patterns) if re.search(p, text)), None)
    assert PatternSet(patterns).first(turn, text.encode()) == wanted


def test_preference_holds_across_shards(tmp_path):
    bot = classic_bot(tmp_path, {f"W{number:04} ": number for number in range(5200)})
    assert talk(bot, "w0001", "w0001 w5100", "w2600 w0002") == ["1", "5100", "2600"]


def test_a_shard_too_large_for_re2_is_split(tmp_path):
    chance = random.Random(1)
    words = ["".join(chance.choices("АБВГДЕЖЗИКЛМНОПРСТ", k=40)) for _ in range(1200)]
    bot = classic_bot(tmp_path, {word: number for number, word in enumerate(words)})
    assert talk(bot, words[0], words[700], f"{words[3]} {words[-1]}") == ["0", "700", "1199"]


def test_a_nested_repeat_is_cheap(tmp_path):
    engine = engine_of(tmp_path, {"a.alice": paragraphs({"(A+)+$": "1", "(A+)+ $": "2", "": ""})})
    outcome = first_turn(engine, "a" * 8000 + "b")
    assert outcome.change and outcome.reply.fallback
    assert first_turn(engine, "a" * 8000).reply.text == "2"


def test_many_large_patterns_are_charged_to_the_turn(tmp_path):
    rules = {f"[AB]*A[AB]{{{900 + number}}}C": "x" for number in range(50)}
    outcome = first_turn(engine_of(tmp_path, {"a.alice": paragraphs(rules)}), "ab" * 4000 + " c")
    assert outcome.change is None


def test_a_trace_and_an_explanation_name_the_pattern(tmp_path):
    engine = engine_of(tmp_path, {"a.alice": "HI.\n^HI \n^HELLO \n---->\nHey."})
    traced, plain = (first_turn(engine, "Hello Bo", trace=trace) for trace in (True, False))
    (step,) = traced.reply.trace
    assert (step.pattern, step.line, step.captures) == ("^HELLO ", 3, ["Bo"])
    assert traced.steps == plain.steps
    assert engine.brain.rule_count == 1
    assert "is not found in 'BYE '" in engine.explain(traced.rules[0], ClientRecord(), "bye")


BIRDS = """The heron is a bird of the water.

The duck is a bird of the water.

The swift is a bird of the air.

NIGHT-OWL.
It hunts mice.

बकुल्ला पानीमा बस्छ।
"""


def test_a_text_file_is_a_bot_whose_answers_are_fallbacks(tmp_path):
    bot = bot_of(tmp_path, {"birds.txt": BIRDS})
    reply = bot.respond("Which water bird is swift?")
    assert (reply.text, reply.fallback) == ("The swift is a bird of the air.", True)
    assert talk(bot, "owls", "hunting", "बकुल्ला कहाँ?", "what is the", 'NEAR("x" *) OR -y') == [
        "It hunts mice.",
        "It hunts mice.",
        "बकुल्ला पानीमा बस्छ।",
        NO_ANSWER,
        NO_ANSWER,
    ]


def test_a_search_is_noted_for_the_log(tmp_path):
    outcome = first_turn(engine_of(tmp_path, {"birds.txt": BIRDS}), "Is it a water bird?")
    assert outcome.notes == ["search for WATER BIRD: 2 found"]


def test_chance_decides_among_near_equals(tmp_path):
    replies = talk(bot_of(tmp_path, {"birds.txt": BIRDS}), *["a water bird"] * 20)
    assert {reply.split()[1] for reply in replies} == {"heron", "duck"}


def test_search_does_not_find_the_paragraph_that_searches(tmp_path):
    bot = classic_bot(
        tmp_path, {"^X\n^HERON": "Heron: +~search(input_string) +"}, {"b.alice": BIRDS}
    )
    assert bot.respond("heron").text == "Heron: The heron is a bird of the water."


def test_common_words_in_a_large_text_stay_within_the_budget(tmp_path):
    common = " ".join(f"word{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    bot = bot_of(tmp_path, {"a.txt": "".join(f"{common} n{n}\n\n" for n in range(1500))})
    assert bot.respond(f"{common} n1400").text.endswith("n1400")
