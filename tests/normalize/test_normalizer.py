from copy import copy
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinah.normalize import Normalizer, Sentence, english
from dinah.normalize.spelling import spelled
from dinah.normalize.substitutions import Substitutions, swapper
from dinah.normalize.words import find_words, tidy

NORMALIZER = Normalizer()


def normalized(text, normalizer=NORMALIZER):
    return " | ".join(sentence.normalized for sentence in normalizer.sentences(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm here, OK?", "I AM HERE OK"),
        ("I can’t, and I won't; dont ask", "I CAN NOT AND I WILL NOT DO NOT ASK"),
        ("the dog's 'bowl'", "THE DOG S BOWL"),
        ("well-known wake_up _x_", "WELL KNOWN WAKE_UP X"),
        ("Hello. Hours?! Fine...", "HELLO | HOURS | FINE"),
        ("Hello.How are you", "HELLO | HOW ARE YOU"),
        ("It costs 3.50 or 1,000. Good", "IT COSTS 3.50 OR 1,000 | GOOD"),
        ("Write to desk.2@example.org. Soon", "WRITE TO DESK.2@EXAMPLE.ORG | SOON"),
        ("See https://example.org/a?b=1! Now", "SEE HTTPS://EXAMPLE.ORG/A?B=1 | NOW"),
        ("Dr. Quill met Ida B. Wells at 9 a.m. today", "DR QUILL MET IDA B WELLS AT 9 AM TODAY"),
        ("I live in the U.S. Where are you?", "I LIVE IN THE US | WHERE ARE YOU"),
        ("The answer is B. Ready?", "THE ANSWER IS B | READY"),
        ("¿Abren mañana? ¡Sí!", "ABREN MAÑANA | SÍ"),
        ("cafe\u0301 caf\u00e9 Straße", "CAFÉ CAFÉ STRASSE"),
        ("मलाई किताब मन पर्छ। हो", "मलाई किताब मन पर्छ | हो"),
        ("Привет, мир", "ПРИВЕТ МИР"),
        ("مَرْحَبًا؟ نعم", "مرحبا | نعم"),
        ("καλημέρα İyi", "ΚΑΛΗΜΕΡΑ IYI"),
        ("早上好。ＡＢ１です", "早 上 好 | AB1 で す"),
        ("ｶﾞス", "ガ ス"),
        ("soft\u00adware\tand\u00a0\x00more \ud800", "SOFTWARE AND MORE"),
        ("?!", ""),
        ("", ""),
    ],
)
def test_normal_form(text, expected):
    assert normalized(text) == expected


@pytest.mark.parametrize(
    ("text", "start", "stop", "expected"),
    [
        ("find McTeague", 1, 2, "McTeague"),
        ("I paid $3.50 for C++", 2, 5, "$3.50 for C++"),
        ("say I don't know", 1, 5, "I don't know"),
        ("I'm late, sorry", 1, 4, "am late, sorry"),
        ("so I'm", 0, 2, "so I"),
        ('read "Emma" again', 1, 3, '"Emma" again'),
        ('read "Emma"', 1, 2, "Emma"),
        ("take it (the red one)", 1, 5, "it (the red one)"),
        ("我想借字典", 3, 5, "字典"),
    ],
)
def test_the_clients_spelling_is_kept(text, start, stop, expected):
    assert spelled(NORMALIZER.phrase(text), start, stop) == expected


def test_a_bots_table_replaces_the_contractions_and_comes_before_splitting():
    normalizer = Normalizer([(" hr. ", " hour "), (".org", " dot org "), (" u ", " you ")])
    assert normalized("U don't run a.org per hr. now", normalizer) == (
        "YOU DON T RUN A DOT ORG PER HOUR NOW"
    )
    assert spelled(normalizer.phrase("I don't, U"), 1, 4) == "don't, you"


def test_a_bot_chooses_its_end_marks():
    assert normalized("a, b. c; d", Normalizer(end_marks=";,")) == "A | B C | D"


def test_substitution_is_one_pass_longest_first():
    table = Substitutions([(" a ", " b "), (" b ", " c "), (" a a ", " twice ")])
    assert table.apply("A b a a ab") == "b c twice ab"


def test_a_replacement_that_is_punctuation_closes_the_gap():
    table = Substitutions([(" dot org ", ".org"), (" dash ", "-")])
    assert table.apply("a dash b dot org now") == "a-b.org now"


def test_stand_ins_of_sequential_tables_are_resolved():
    table = swapper(
        [(" you ", " me2 "), (" me ", " you2 "), (" me2 ", " me "), (" you2 ", " you ")]
    )
    assert table.apply("you and me") == "me and you"


PIECES = [
    *"ab1 ,'.?!-:(\"",
    "don't",
    "I'm",
    "dont",
    "Dr",
    "I",
    "U.S",
    "What",
    "é",
    "好",
    ". ",
    "\n",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(max_examples=1500)
@given(TEXTS)
def test_the_quick_paths_agree_with_the_general_one(text):
    general = [
        (words, part)
        for part, _ in NORMALIZER.split(text)
        if (words := find_words(part, english.CONTRACTIONS)[0])
    ]
    sentences = [sentence for sentence in NORMALIZER.sentences(text) if sentence.words]
    assert [(sentence.words, tidy(sentence.text)) for sentence in sentences] == general
    for sentence in sentences:
        exact = Sentence(
            sentence.words, sentence.text, "", find_words(sentence.text, english.CONTRACTIONS)[1]
        )
        for span in combinations(range(len(sentence.words) + 1), 2):
            assert tidy(spelled(copy(sentence), *span)) == tidy(spelled(exact, *span))
    last = NORMALIZER.last_sentence(text)
    assert (last and last.words) == (general[-1][0] if general else None)


@given(
    st.text(st.characters(max_codepoint=0x24F) | st.sampled_from("a1 .@-’€…"), max_size=30),
    st.booleans(),
)
def test_latin_text_splits_the_same_beside_another_script(text, symbols):
    alone, beside = (find_words(tidy(text) + end, {}, symbols) for end in ("", " я"))
    assert alone == (beside[0][:-1], beside[1][:-2])


@settings(max_examples=500)
@given(st.text("aB1  ,.'-+$@\n", max_size=20) | TEXTS, st.booleans())
def test_ascii_text_read_by_pieces_has_the_words_of_one_search(text, symbols):
    alone, beside = (find_words(text + end, english.CONTRACTIONS, symbols) for end in ("", " é"))
    assert alone == (beside[0][:-1], beside[1][:-2])


@pytest.mark.parametrize("start", ["http://", "HTTPS://", "(Www."])
def test_a_mark_inside_an_address_ends_no_sentence(start):
    text = f"see {start}a.org/b?c=1.Html"
    assert NORMALIZER.split(text) == [(text, "")]


@given(st.text(max_size=60) | TEXTS)
def test_every_word_has_a_spelling(text):
    for sentence in NORMALIZER.sentences(text):
        assert all(spelled(sentence, at, at + 1) for at in range(len(sentence.words)))
