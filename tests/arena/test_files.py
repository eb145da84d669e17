"""The command line, and what it says of bad files."""

import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from dinah.tools.arena.contest import read_contest
from dinah.tools.arena.documents import FieldError
from dinah.tools.arena.results import check_results
from dinah.tools.arena.scoring import score
from dinah.tools.cli import dinah

PLAYERS = [{"id": "ann", "kind": "human"}, {"id": "m1", "kind": "machine", "team": "x"}]
VERDICT = {"judge": "ann", "subject": "m1", "says": "machine"}
RESULTS = {"format": "one-to-one", "players": PLAYERS, "verdicts": [VERDICT]}
PICK = {"judge": "ann", "human": "ann", "machine": "m1", "picked": "ann"}


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def arena(*arguments):
    return CliRunner().invoke(dinah, ["arena", *arguments], catch_exceptions=False)


def scoring(tmp_path, content, *flags):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    (tmp_path / "r.json").write_bytes(data)
    return arena("score", "r.json", *flags)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_score_prints_one_json_document(tmp_path, encoding):
    result = scoring(tmp_path, json.dumps(RESULTS).encode(encoding), "--json")
    machine = json.loads(result.stdout)["machines"]["m1"]
    wanted = {"taken_for_human": 0.0, "passes_turing": False, "passes_meta": False}
    assert wanted.items() <= machine.items()


def test_the_threshold_is_strict_unless_given(tmp_path):
    results = RESULTS | {
        "verdicts": [VERDICT] + [VERDICT | {"says": "human"}] * 9,
        "test": "turing",
    }
    assert "No machine passed the Turing test." in scoring(tmp_path, results).stdout
    assert "m1 passed the Turing test." in scoring(tmp_path, results, "--threshold", ".9").stdout


@pytest.mark.parametrize("threshold", ["90", "-0.1", "nan", "high"])
def test_a_threshold_is_a_share(tmp_path, threshold):
    result = scoring(tmp_path, RESULTS, "--threshold", threshold)
    assert result.exit_code == 2
    assert "--threshold" in result.stderr


def pairs(**change):
    return {"format": "one-to-two", "verdicts": [PICK | change]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "duel"}, "format: expected 'one-to-one' or 'one-to-two', got 'duel'"),
        ({"players": [{"id": "ann"}]}, "players[0].kind: this field is missing"),
        ({"players": [{"id": "a", "kind": "cat"}]}, "players[0].kind: expected 'human' or"),
        ({"players": PLAYERS * 2}, "players[2].id: duplicate id 'ann'"),
        ({"players": [PLAYERS[0] | {"Team": "x"}]}, "players[0].Team: did you mean team?"),
        ({"verdicts": None}, "verdicts: expected `array`, got `null`"),
        ({"verdicts": [VERDICT | {"says": "bot"}]}, "verdicts[0].says: expected 'human' or"),
        ({"verdicts": [VERDICT | {"judge": "anne"}]}, "verdicts[0].judge: 'anne' is not among"),
        ({"verdicts": [VERDICT, PICK]}, "verdicts[1].subject: this field is missing"),
        (pairs(human="m1"), "verdicts[0].human: 'm1' is a machine, not a human"),
        (pairs(picked="zed"), "verdicts[0].picked: 'zed' is not among"),
        ({"answers": [{"setter": "x", "answerer": "m1", "right": True}]}, "answers[0].setter"),
        ({"version": 2}, "version: the file is in format version 2"),
    ],
)
def test_a_bad_results_file_is_refused_by_field(tmp_path, change, message):
    result = scoring(tmp_path, RESULTS | change, "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"r.json: {message}" in result.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "r.json: the file is empty"),
        (b"[]", "r.json: expected an object"),
        (b'{"format":\n "one-to-one",\n}', "r.json:3: JSON is malformed"),
        (b'{"format":\n "one', "r.json:2: the JSON is incomplete"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_a_file_that_is_not_results_is_refused(tmp_path, content, message):
    assert message in scoring(tmp_path, content).stderr


WORDS = st.sampled_from([*VERDICT, *PICK, "id", "kind", "team", "ann", "m1", "one-to-two"])
ANYTHING = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)


@given(st.sampled_from([*RESULTS, "answers", "games", "test"]), ANYTHING)
def test_any_value_is_scored_or_blamed_on_a_field(field, value):
    try:
        assert score(check_results(RESULTS | {field: value})).threshold == 1
    except FieldError as error:
        assert error.field.startswith((field, "verdicts["))


def test_a_player_s_text_stays_text_on_the_page_and_in_the_terminal(tmp_path):
    name = "<script>[bold]\x1b[2J"
    game = {"round": 1, "players": [name], "conversations": [[{"by": name, "text": "<img src=x>"}]]}
    results = RESULTS | {"players": [*PLAYERS, {"id": name, "kind": "human"}], "games": [game]}
    assert "<script>[bold]\ufffd[2J" in scoring(tmp_path, results, "--html", "r.html").stdout
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;img src=x&gt;" in page
    assert not any(markup in page for markup in ("<script", "<img", "stylesheet"))


def test_new_writes_a_contest_and_never_overwrites_one(tmp_path):
    assert arena("new").exit_code == 0
    assert len(read_contest(tmp_path / "contest.toml").players) == 6
    assert "already exists" in arena("new").stderr


@pytest.mark.parametrize("test", ["turing", "inverted", "reverse", "winograd", "lovelace"])
def test_the_example_serves_for_every_test(tmp_path, test):
    arena("new")
    path = tmp_path / "contest.toml"
    path.write_text(path.read_text().replace('test = "meta"', f'test = "{test}"'))
    assert read_contest(path).test == test


def test_a_fooled_judge_is_shown_as_wrong_and_an_excuse_is_explained(tmp_path):
    fooled = [VERDICT | {"judge": judge, "says": "human"} for judge in ("ann", "m2")]
    results = RESULTS | {"players": [*PLAYERS, {"id": "m2", "kind": "machine"}], "verdicts": fooled}
    text = scoring(tmp_path, results).stdout
    assert text.count("0/1") == 2
    assert "That excuses mistakes by m2." in text
    machine = json.loads(scoring(tmp_path, results, "--json").stdout)["machines"]["m2"]
    assert (machine["right_on_machines"]["count"], machine["excused"]) == (1, 1)


PEOPLE = 'people = ["Ann", "Ben"]\n'
MACHINE = '[[machines]]\nid = "M"\naitp = "127.0.0.1:9"\n'


def test_the_defaults_are_the_paper_s(tmp_path):
    (tmp_path / "c.toml").write_text(PEOPLE + MACHINE)
    contest = read_contest(tmp_path / "c.toml")
    assert (contest.test, contest.minutes, contest.pass_mark) == ("meta", 30, 1.0)


@pytest.mark.parametrize(
    ("top", "end", "message"),
    [
        ("minuets = 3", "", ":1: minuets: there is no such field here; did you mean minutes?"),
        ("minutes = 0", "", ":1: minutes: expected `float` > 0"),
        ("minutes = nan", "", ":1: minutes: "),
        ("threshold = 90", "", ":1: threshold: expected `float` <= 1"),
        ('test = "quiz"', "", ":1: test: expected 'inverted' or 'lovelace' or"),
        ('test = "winograd"', "", ": winograd.words: give words"),
        ('test = "lovelace"\nformat = "one-to-two"', "", ":2: format: "),
        ('minutes = "open"', '[topics]\nset_by = "players"', ":7: topics.set_by: "),
        ("adults_only = true", "", ":3: machines[0].imitates_adult: "),
        ("title = oops", "", ":1: Invalid value"),
        ("version = 2", "", ": version: the file is in format version 2"),
        ("", 'key_env = "NO_SUCH_KEY"', ":6: machines[0].key_env: "),
        ("", '[[machines]]\nid = "Ann"\nbot = "x"', ":7: machines[1].id: duplicate id"),
        ("", '[[machines]]\nid = "N"', ":6: machines[1]: give one of"),
        ("", '[[machines]]\nid = "N"\nbot = "absent"', ":8: machines[1].bot: there is no bot"),
        ("", '[[machines]]\nid = "N"\naitp = "a b"', ":8: machines[1].aitp: 'a b' is not"),
        ("", '[[machines]]\nid = "N"\nopenai = "x"', ":6: machines[1].model: "),
        ("", '[[machines]]\nid = "N"\nopenai = "x"\nmodel = "m"', ":8: machines[1].openai: "),
    ],
)
def test_a_bad_contest_file_is_refused_by_line_and_field(tmp_path, top, end, message):
    (tmp_path / "c.toml").write_text(f"{top}\n{PEOPLE}{MACHINE}{end}\n")
    result = arena("run", "c.toml", "--port", "0")
    assert result.exit_code == 1
    assert f"c.toml{message}" in result.stderr
