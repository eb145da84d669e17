"""The game loop, on a clock that the test moves."""

import sqlite3
from contextlib import closing
from random import Random
from statistics import quantiles

import msgspec
import pytest

from dinah.knowledge.errors import DinahError
from dinah.tools.arena.contest import Contest, Pace
from dinah.tools.arena.pacing import Pacer
from dinah.tools.arena.referee import Referee
from dinah.tools.arena.results import read_results
from dinah.tools.arena.state import Question
from dinah.tools.arena.store import ContestStore
from dinah.tools.arena.text import Refused, shortened
from dinah.tools.arena.views import game_view, player_view
from dinah.tools.arena.winograd import WinogradPair, is_right, labelled_pair, questions_of

INSTANT = {"think_seconds": 0, "characters_per_second": 1e9, "break_seconds": 0}
WORDS = {"words": [["toy", "grass"]]}
PAIR = WinogradPair(
    "My toys hid in the grass as they were short. What was short?",
    "the toys",
    "My toys hid in the grass as it was tall. What was tall?",
    "the grass",
)


@pytest.fixture
def make(tmp_path):
    """Each call is a restart on the same folder."""
    stores = []

    def make(start=True, **settings):
        table = {"people": ["ann"], "machines": [{"id": "m", "bot": "x"}], "pace": INSTANT}
        if stores:
            stores.pop().close()
        stores.append(ContestStore(tmp_path))
        referee = Referee(msgspec.convert(table | {"seed": 1} | settings, Contest), stores[0])
        if start:
            for person in referee.progress.entrants:
                referee.join(person, adult=True)
            referee.start()
        return referee

    yield make
    for store in stores:
        store.close()


def say(play, text="hello", wait=1):
    thread = next(thread for thread in play.game.threads if play.step(thread))
    step = play.step(thread)
    play.move(step.seat, thread, PAIR if step.kind == "pair" else text)
    play.advance(wait)


def test_a_game_lasts_thirty_minutes_and_then_takes_verdicts(make):
    referee = make(pace=INSTANT | {"patience_seconds": 9999})
    play, ann = referee.seat_of("ann")
    say(play), say(play)
    referee.advance(1797)
    with pytest.raises(Refused):
        play.decide(ann, "machine")
    referee.advance(1)
    play.decide(ann, "machine")
    with pytest.raises(Refused):
        play.decide(ann, "human")
    play.decide(1 - ann, "human")
    referee.advance(0)
    verdicts = read_results(referee.results_path).verdicts
    assert {(v.judge, v.subject, v.says) for v in verdicts} == {
        ("ann", "m", "machine"),
        ("m", "ann", "human"),
    }


def test_an_open_game_goes_on_until_every_judge_is_sure(make):
    play, ann = make(minutes="open").seat_of("ann")
    say(play), say(play)
    play.decide(ann, "machine")
    for _ in range(40):
        say(play, wait=100)
    play.decide(1 - ann, "human")
    play.advance(0)
    assert play.game.phase == "done"


def test_an_open_game_with_a_machine_does_not_end_the_moment_the_person_decides(make):
    play, ann = make(minutes="open", test="turing").seat_of("ann")
    say(play), say(play)
    play.decide(ann, "machine")
    while play.game.phase == "playing":
        say(play)
    assert 7 <= play.game.threads[0].moves <= 28


def test_players_take_turns_and_keep_to_the_limit(make):
    play, _ = make().seat_of("ann")
    thread = play.game.threads[0]
    for seat, text in [(1, "me first"), (0, " \n"), (0, "x" * 501), (0, PAIR)]:
        with pytest.raises(Refused):
            play.move(seat, thread, text)
    say(play, " two\n lines\x07 ")
    assert [message.text for message in thread.messages] == ["two lines"]


def test_a_machine_s_long_reply_is_cut_where_a_person_might_stop():
    assert shortened("One two. Three four five.", 18) == "One two."
    assert shortened("one two three", 9) == "one two"
    assert shortened("x" * 20, 5) == "xxxxx"


def topics(play):
    return [(m.seat, m.text) for m in play.game.threads[0].messages if m.kind == "topic"]


def test_the_organiser_s_topics_come_at_intervals_or_by_hand(make):
    referee = make(topics={"set_by": "organiser", "subjects": ["a", "b"], "every_minutes": 1})
    play, _ = referee.seat_of("ann")
    referee.advance(59)
    assert topics(play) == [(None, "a")]
    referee.advance(1)
    referee.set_topic("c")
    assert topics(play) == [(None, "a"), (None, "b"), (None, "c")]


def test_each_player_chooses_the_topic_of_one_half(make):
    play, _ = make(minutes=2, topics={"set_by": "players"}).seat_of("ann")
    while play.game.phase == "playing":
        say(play, f"at {play.game.clock:g}", wait=10)
    assert topics(play) == [(0, "at 0"), (1, "at 60")]


def test_adults_must_declare_themselves(make):
    with pytest.raises(Refused, match="adults"):
        make(start=False, adults_only=True).join("ann", adult=False)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"test": "turing", "minutes": "open"},
        {"test": "reverse", "topics": {"set_by": "players"}},
        {"test": "lovelace"},
        {"test": "winograd", "winograd": WORDS},
        {"format": "one-to-two", "people": ["ann", "ben"]},
    ],
    ids=str,
)
def test_a_view_is_the_same_whoever_sits_opposite(make, settings):
    play = make(exchanges=3, **settings).plays[0]

    def compare():
        for viewer, seat in enumerate(play.game.seats):
            if seat.kind == "human":
                before, seats = game_view(play, viewer), play.game.seats
                play.game.seats = [
                    other
                    if other is seat
                    else msgspec.structs.replace(
                        other,
                        player="someone else",
                        kind={"human": "machine", "machine": "human"}[other.kind],
                        judges=not other.judges,
                        verdict="machine",
                    )
                    for other in seats
                ]
                assert game_view(play, viewer) == before
                play.game.seats = seats

    while play.game.phase == "playing":
        compare()
        if any(map(play.step, play.game.threads)):
            say(play)
        else:
            play.advance(1)
    compare()


def test_a_held_message_is_not_seen_and_is_dropped_when_time_is_called(make):
    referee = make(pace={"think_seconds": 0, "characters_per_second": 1})
    play = referee.plays[0]
    say(play, "0123456789", wait=7.9)
    assert game_view(play, 1)["threads"][0]["lines"] == []
    assert game_view(play, 1)["threads"][0]["step"] is None
    play.advance(4.7)
    assert game_view(play, 1)["threads"][0]["lines"][0]["text"] == "0123456789"
    say(play, "x", wait=2), say(play, "too late")
    referee.call_time()
    assert [message.text for message in play.game.threads[0].messages] == ["0123456789", "x"]


@pytest.mark.parametrize("slowest", [3, 60])
def test_machines_come_to_have_the_same_spread_of_delays_as_people(slowest):
    pacer, random = Pacer(Pace(), {}), Random(1)
    people, machines = [], []
    for _ in range(2000):
        people.append(pacer.delay("human", "chat", "x" * 30, random.uniform(1, slowest), random))
        machines.append(pacer.delay("machine", "chat", "x" * 30, 0.01, random))
    assert quantiles(machines) == pytest.approx(quantiles(people), rel=0.15)


def test_aliases_are_fresh_for_each_game(make):
    referee = make(machines=[{"id": f"m{n}", "bot": "x"} for n in range(20)], test="turing")
    assert len({seat.alias for game in referee.games for seat in game.seats}) == 40


def test_a_player_who_leaves_forfeits_only_the_games_missed(make):
    machines = [{"id": f"m{n}", "bot": "x"} for n in range(3)]
    referee = make(machines=machines, test="turing")
    referee.leave("ann")
    referee.advance(0), referee.advance(0), referee.advance(0)
    referee.join("ann", adult=False)
    referee.advance(0)
    assert [game.phase for game in referee.games] == ["void", "void", "playing"]


def test_a_silent_player_forfeits_and_a_late_verdict_costs_only_itself(make):
    referee = make(machines=[{"id": f"m{n}", "bot": "x"} for n in range(2)], exchanges=1)
    play, ann = referee.seat_of("ann")
    if ann:
        say(play)
    referee.advance(301)
    assert player_view(referee, "ann")["screen"] == "left"
    referee.join("ann", adult=False)
    assert (play.game.phase, play.game.seats[ann].forfeit) == ("void", "did not answer in time")
    for other in referee.plays:
        other.stop_talking()
    referee.advance(0), referee.advance(0)

    play, ann = referee.seat_of("ann")
    say(play), say(play)
    play.decide(1 - ann, "human")
    play.advance(301)
    referee.finish()
    assert [verdict.subject for verdict in read_results(referee.results_path).verdicts] == ["ann"]


def test_a_restart_carries_on_but_refuses_other_players(make):
    referee = make()
    say(referee.plays[0]), say(referee.plays[0], "again")
    referee.save_round()
    view, progress = player_view(referee, "ann"), referee.progress
    again = make(start=False)
    assert (player_view(again, "ann"), again.progress) == (view, progress)
    with pytest.raises(DinahError, match="people: this has changed"):
        make(start=False, people=["ann", "ben"])


def test_links_are_kept_when_people_are_added_before_the_start(make):
    token = make(start=False).progress.entrants["ann"].token
    assert make(start=False, people=["ben", "ann"]).progress.entrants["ann"].token == token


def test_one_folder_has_one_server(make, tmp_path):
    make()
    with pytest.raises(DinahError, match="already being served"):
        ContestStore(tmp_path)


VERSION_1 = """
PRAGMA user_version = 1;
CREATE TABLE records (number INTEGER PRIMARY KEY, json TEXT);
INSERT INTO records VALUES (0, '{"organiser_token": "o", "test": "meta", "format": "one-to-one",
  "players": [{"id": "ann", "kind": "human"}, {"id": "m", "kind": "machine"}],
  "entrants": {"ann": {"token": "a", "status": "joined"}},
  "stage": "round", "round": 1, "published": false, "overruns": {"chat": [1.5]}}');
INSERT INTO records VALUES (1, '{"number": 1, "round": 1, "key": "k", "phase": "playing",
  "clock": 9.0, "listed_topics": 0, "seats": [
    {"player": "m", "kind": "machine", "alias": "Jade Wren", "judges": true, "verdict": null,
     "reasons": [], "forfeit": "", "active_at": 1.0},
    {"player": "ann", "kind": "human", "alias": "Teal Hare", "judges": true}],
  "threads": [{"seats": [0, 1],
    "messages": [{"kind": "chat", "seat": 0, "text": "Hi", "due": 5.0}]}]}');
"""


def test_version_1_of_the_stored_contest_opens_and_a_newer_one_is_refused(make, tmp_path):
    with closing(sqlite3.connect(tmp_path / "contest.sqlite")) as database:
        database.executescript(VERSION_1.replace("user_version = 1", "user_version = 2"))
        with pytest.raises(DinahError, match="version 2"):
            ContestStore(tmp_path)
        database.execute("PRAGMA user_version = 1")
    thread = player_view(make(start=False), "ann")["game"]["threads"][0]
    assert thread["lines"] == [{"by": "other", "kind": "chat", "text": "Hi"}]
    assert (thread["with"], thread["step"]["kind"]) == ("Jade Wren", "chat")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"question_2": PAIR.question_1}, "questions must differ"),
        ({"answer_2": "The toys."}, "different answers"),
        ({"question_1": "Is a toy red?", "question_2": "Is a toy blue?"}, "Use “grass”"),
    ],
)
def test_a_winograd_pair_must_be_a_pair_and_use_the_words(change, message):
    with pytest.raises(Refused, match=message):
        questions_of(msgspec.structs.replace(PAIR, **change), ["toy", "grass"], Random(1))


@pytest.mark.parametrize("words", [["short", "tall"], ["ice cream"], ["a", "b", "c"], ["草"]])
def test_the_built_in_judge_s_pairs_are_valid(words):
    questions = questions_of(labelled_pair(words, Random(1)), words, Random(1))
    assert sorted(question.key for question in questions) == [0, 1]


@pytest.mark.parametrize(
    ("reply", "right"),
    [("the red box", True), ("2.", True), ("It is the red one", True), ("2: the red box", True),
     ("1", False), ("a box", False), ("the blue box or the red box?", False)],
)  # fmt: skip
def test_a_winograd_answer_is_marked(reply, right):
    assert is_right(Question("Which?", ["the blue box", "the red box"], 1), reply) is right


def test_the_answerer_is_not_sent_the_key_nor_the_setter_the_answers(make):
    play = make(test="winograd", winograd=WORDS).plays[0]
    say(play), say(play, "Beep, the grass")
    assert "Beep" not in str(game_view(play, 0))
    assert "(the" not in str(game_view(play, 1)["threads"])
