import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinah.interpreter.engine import Engine
from dinah.interpreter.languages.aiml.patterns import read_pattern, write_pattern
from dinah.interpreter.languages.aiml.trie import RULE, end_of, pack
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord
from dinah.normalize import Sentence
from support.bots import aiml, category, load, talk, write_bot

MEMBERS = [["A"], ["A", "B"], ["C", "C"]]
SET = "<set>s</set>"
RANKS = {"#": 1, "_": 2, SET: 4, "^": 5, "*": 6}


def ways(pattern, words, at=0):
    """Each way that a pattern fits: the choices made, in order of priority, and the captures."""
    if not pattern:
        if at == len(words):
            yield [(3, 0)], []
        return
    token = pattern[0]
    if token == SET:
        stops = [at + len(member) for member in MEMBERS if words[at : at + len(member)] == member]
    elif token in RANKS:
        stops = range(at + (token in "*_"), len(words) + 1)
    else:
        stops = [at + 1] if words[at : at + 1] == [token.lstrip("$")] else []
    for stop in stops:
        choice = RANKS.get(token, 0 if token[0] == "$" else 3), -stop if token == SET else stop
        for choices, spans in ways(pattern[1:], words, stop):
            yield [choice, *choices], [(at, stop)] * (token in RANKS) + spans


def brute_force(rules, said):
    found = []
    for number, segments in rules.items():
        best = [min(ways(*pair), default=None) for pair in zip(segments, said, strict=True)]
        if None not in best:
            found.append(([choices for choices, _ in best], number, best[0][1]))
    return min(found)[1:] if found else None


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    files = {"a.aiml": aiml({"*": ""}), "s.set": "\n".join(map(" ".join, MEMBERS))}
    return Engine.load(write_bot(tmp_path_factory.mktemp("sets"), files))


PATTERNS = st.lists(st.sampled_from([*"ABC#_^**", "$A", SET]), min_size=1, max_size=4).map(tuple)
CONTEXTS = st.just(("*",)) | st.just(("*",)) | PATTERNS
WORDS = st.lists(st.sampled_from("ABC"), min_size=1, max_size=6)


@settings(max_examples=700)
@given(
    st.lists(st.tuples(PATTERNS, CONTEXTS, CONTEXTS), min_size=1, max_size=14, unique=True),
    st.lists(st.tuples(WORDS, WORDS, WORDS), min_size=3, max_size=5),
    st.integers(0, 14),
)
def test_the_matcher_agrees_with_brute_force(engine, categories, inputs, learned_from):
    rules = dict(enumerate(categories, 1))
    root, owned = {}, None
    for number, segments in rules.items():
        if number == learned_from:
            pack(root)
            root = dict(root)
            owned = {id(root)}
        end_of(root, [read_pattern(" ".join(part)) for part in segments], owned)[RULE] = number
    for said in inputs:
        sentence, that, topic = (Sentence(words, " ".join(words)) for words in said)
        turn = engine.blank_turn()
        turn.steps = 10**6
        turn.that, turn.predicates["topic"] = that, topic.text
        found, match = engine.responders["aiml"].rules.search(root, turn, sentence)
        assert (found and (found, match.spans[::-1])) == brute_force(rules, said)


@given(PATTERNS | st.just(("C", "\\#", "$", "\\", "<set>two words</set>")))
def test_a_written_pattern_reads_back(tokens):
    assert write_pattern(read_pattern(" ".join(tokens))) == " ".join(tokens)


@pytest.mark.parametrize("wildcard", ["*", "^", "_ A", "# <set>number</set>"])
def test_many_wildcards_against_a_near_miss_stay_within_the_budget(tmp_path, wildcard):
    rules = aiml({f"{wildcard} " * 8 + "END": "hit", "*": "miss"})
    engine = Engine.load(write_bot(tmp_path, {"a.aiml": rules}))
    outcome = engine.run(ClientRecord(), TurnRequest("a 1 " * 100, "ann"))
    assert outcome.reply.text == "miss"
    assert outcome.steps < 20_000


@pytest.mark.parametrize(
    ("pattern", "text", "star"),
    [
        ("what's new, *?", "What is new pussycat", "pussycat"),
        ("MY *S NAME IS ^", "my dog's name is Rex", "dog"),
        ("WAKE_UP *", "wake_up now", "now"),
        ("你好*", "你好世界", "世界"),
        ("#天気#", "今日の天気は", "今日の"),
        ("मेरो नाम * हो", "मेरो नाम सीता हो।", "सीता"),
        ("меня зовут *", "Меня зовут Оля", "Оля"),
        ("اسمي *", "اسمي ليلى؟", "ليلى"),
        ("CAFE\u0301 *", "caf\u00e9 cre\u0300me", "cr\u00e8me"),
        ("I AM <set>number</set>", "I'm 42", "42"),
        ('HI <bot name="name"/> *', "hi Mad Hatter there", "there"),
    ],
)
def test_patterns_are_normalized_as_inputs_are(tmp_path, pattern, text, star):
    bot = load(tmp_path, {pattern: "(<star/>)"}, {"bot.properties": "name=Mad Hatter"})
    assert talk(bot, text) == [f"({star})"]


def test_symbols_in_a_pattern_matter_and_elsewhere_do_not(tmp_path):
    rules = {"* + *": "sum", "* - *": "less", "C#": "sharp", "C": "plain", "A B": "words"}
    bot = load(
        tmp_path, rules | {"X [ * ] *": "<star/>", "?????": "eh", ":-)": "smile", "*": "any"}
    )
    said = "2+3", "7 - 1", "c#", "c", "a & b", "x [ p q ] r", "?????", ":-)", "2 3", "!", ""
    expected = "sum", "less", "sharp", "plain", "words", "p q", "eh", "smile", "any", "any", "any"
    assert talk(bot, *said) == list(expected)


def test_that_and_topic(tmp_path):
    rules = [
        category("ASK", "Well. Don't you <b>agree</b>?"),
        category("YES", "Good: <thatstar/>", that="Well. Don't you *?"),
        category("YES", "At first", that="UNKNOWN"),
        category("TEA", '<think><set name="topic">green tea</set></think><srai>more</srai>'),
        f'<topic name="* TEA">{category("MORE", "More <topicstar/>")}</topic>',
        category("*", "No"),
    ]
    replies = talk(load(tmp_path, rules), "yes", "ask", "yes", "yes", "more", "tea")
    assert replies[::2] == ["At first", "Good: agree", "No"]
    assert replies[3::2] == ["No", "More green"]


def test_the_last_duplicate_wins_with_files_in_sorted_order(tmp_path):
    files = {"Z.aiml": aiml({"hi": "last"}), "a.aiml": aiml({"HI": "first"})}
    assert talk(load(tmp_path, {"HI": "middle"}, files), "hi") == ["last"]


@pytest.mark.parametrize(
    ("pattern", "template"),
    [
        ("DONT *", "other"),
        ("DONT *", "<srai>do not <star/></srai>"),
        ("DO NOT *", "<srai>don't <star/></srai>"),
        ("DO NOT *", "<srai>do not <star/></srai>"),
    ],
)
def test_a_respelled_or_self_reducing_rule_does_not_displace_a_sound_one(
    tmp_path, pattern, template
):
    bot = load(tmp_path, [category("DO NOT *", "sound"), category(pattern, template)])
    assert talk(bot, "dont go") == ["sound"]


def test_a_rule_that_normalization_turns_into_a_loop_is_left_out(tmp_path):
    bot = load(tmp_path, {"WHATS *": "<srai>what is <star/></srai>", "WHAT *": "general"})
    assert talk(bot, "whats up") == ["general"]
