import pytest

from dinah.interpreter.languages.chatl.grammar import Grammar
from dinah.knowledge.english import lexicon
from dinah.knowledge.english.numerals import read_number
from dinah.normalize import Normalizer
from dinah.normalize.spelling import spelled


@pytest.fixture(scope="module")
def parse():
    shards = dict(lexicon.shards())

    def parse(text):
        [sentence] = Normalizer().sentences(text)
        entries = [lexicon.look_up(w, lambda key: shards.get(key, "")) for w in sentence.words]
        return sentence, Grammar(sentence.words, entries, sentence.mark)

    return parse


@pytest.mark.parametrize(
    ("text", "subject", "tense", "question"),
    [
        ("I like dogs", "I", "present", ""),
        ("Dogs like me.", "Dogs", "present", ""),
        ("The old man walks home", "The old man", "present", ""),
        ("The tired dogs bark", "The tired dogs", "present", ""),
        ("My sister's cat caught a mouse", "My sister's cat", "past", ""),
        ("The cat on the mat slept", "The cat", "past", ""),
        ("Roger Rabbit is funny", "Roger Rabbit", "present", ""),
        ("Yesterday we saw a film", "we", "past", ""),
        ("Last week I lost my keys", "I", "past", ""),
        ("Today is Monday", "Today", "present", ""),
        ("It rained", "It", "past", ""),
        ("She put it down", "She", "past", ""),
        ("I never really liked it", "I", "past", ""),
        ("I have a broken cup", "I", "present", ""),
        ("I have never seen it", "I", "past", ""),
        ("My will is strong", "My will", "present", ""),
        ("The train will leave", "The train", "future", ""),
        ("We are going to win", "We", "future", ""),
        ("I am going to bed", "I", "present", ""),
        ("I won't go", "I", "future", ""),
        ("This is fine", "This", "present", ""),
        ("Close the door", "", "present", ""),
        ("have a nice day", "", "present", ""),
        ("do it now", "", "present", ""),
        ("do the dishes", "", "present", ""),
        ("don't go", "", "present", ""),
        ("can't wait", "", "present", ""),
        ("be quiet", "", "present", ""),
        ("What a day!", "", "present", ""),
        ("Do you like it.", "you", "present", ""),
        ("do you like it", "you", "present", "yesno"),
        ("don't you like it", "you", "present", "yesno"),
        ("can dogs swim", "dogs", "present", "yesno"),
        ("does the shop open late", "the shop", "present", "yesno"),
        ("is the shop open", "the shop", "present", "yesno"),
        ("is pizza good", "pizza", "present", "yesno"),
        ("have you seen it", "you", "past", "yesno"),
        ("is it going to rain", "it", "future", "yesno"),
        ("You like it, don't you?", "You", "present", "yesno"),
        ("So, do you know who rang?", "you", "present", "yesno"),
        ("who directed it", "who", "past", "who"),
        ("which films did you see", "you", "past", "what"),
        ("Where will the bus stop?!", "the bus", "future", "where"),
        ("how many legs does a cat have", "a cat", "present", "how"),
        ("You did what?", "You", "past", "what"),
        ("why not", "", "present", "why"),
    ],
)
def test_subject_tense_and_question(parse, text, subject, tense, question):
    sentence, grammar = parse(text)
    found = spelled(sentence, grammar.clause.start, grammar.clause.end)
    assert (found, grammar.tense, grammar.question_type) == (subject, tense, question)


@pytest.mark.parametrize(
    ("text", "digits", "left"),
    [
        ("zero", "0", ""),
        ("ninety nine", "99", ""),
        ("twenty ten", "20", "ten"),
        ("one two", "1", "two"),
        ("two and three", "2", "and three"),
        ("a hundred and one", "101", ""),
        ("nineteen hundred", "1900", ""),
        ("twelve thousand and 2", "12002", ""),
        ("one thousand and two thousand", "1000", "and two thousand"),
        ("three million two hundred thousand and six", "3200006", ""),
        ("2.5 million", "2500000", ""),
        ("one point five billion", "1500000000", ""),
        ("three point one four", "3.14", ""),
        ("one point of view", "1", "point of view"),
        ("two dozen", "24", ""),
        ("1,234.50", "1234.50", ""),
        ("४२", "42", ""),
    ],
)
def test_numbers(text, digits, left):
    words = text.upper().split()
    found, end = read_number(words, 0)
    assert (found, " ".join(words[end:]).lower()) == (digits, left)
