"""The game loop, on a clock that the test moves."""

import sqlite3
from contextlib import closing
from random import Random

import msgspec
import pytest

from dinah.knowledge.errors import DinahError
from dinah.tools.arena.contest import Contest
from dinah.tools.arena.referee import Referee
from dinah.tools.arena.results import read_results
from dinah.tools.arena.store import ContestStore
from dinah.tools.arena.text import Refused, shortened
from dinah.tools.arena.views import game_view, player_view
from dinah.tools.arena.winograd import WinogradPair, labelled_pair, questions_of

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


def test_a_held_message_is_not_seen_and_is_delivered_when_time_is_called(make):
    referee = make(pace={"think_seconds": 0, "characters_per_second": 1})
    play = referee.plays[0]
    say(play, "0123456789", wait=7.9)
    assert game_view(play, 1)["threads"][0]["lines"] == []
    assert game_view(play, 1)["threads"][0]["step"] is None
    referee.call_time()
    assert game_view(play, 1)["threads"][0]["lines"][0]["text"] == "0123456789"


@pytest.mark.parametrize(("author", "arrives"), [("human", True), ("machine", False)])
def test_only_a_person_s_last_second_message_arrives(make, author, arrives):
    """A machine's would come faster than anyone can type."""
    referee = make(pace={"think_seconds": 0, "characters_per_second": 1})
    play = referee.plays[0]
    thread = play.game.threads[0]
    while thread.moves < 2 or play.game.seats[play.step(thread).seat].kind != author:
        say(play, "x", wait=2)
    reader = thread.other(play.step(thread).seat)
    say(play, "my very last words")
    referee.call_time()
    lines = game_view(play, reader)["threads"][0]["lines"]
    assert (lines[-1]["text"] == "my very last words") is arrives


def test_long_stories_sent_in_time_are_judged(make):
    referee = make(test="lovelace", minutes=5, pace={})
    play, ann = referee.seat_of("ann")
    say(play, wait=0), say(play, wait=100)
    say(play, "a" * 1900), say(play, "b" * 1900)
    referee.advance(200)
    threads = game_view(play, ann)["threads"]
    assert [len(thread["lines"][-1]["text"]) for thread in threads] == [1900, 1900]
    assert play.choices(ann) == ["human", "machine"]


def test_aliases_are_fresh_for_each_game(make):
    referee = make(machines=[{"id": f"m{n}", "bot": "x"} for n in range(20)], test="turing")
    assert len({seat.alias for game in referee.games for seat in game.seats}) == 40


def end_round(referee):
    referee.call_time()
    referee.advance(0), referee.advance(0)


def meetings_of(referee):
    return sorted(sorted(seat.player for seat in game.seats) for game in referee.games)


def test_only_those_who_are_here_are_paired(make):
    machines = [{"id": f"m{n}", "bot": "x"} for n in range(4)]
    settings = {"people": ["ann", "ben", "cy"], "machines": machines, "test": "turing"}
    referee = make(start=False, **settings)
    referee.join("ann", adult=False)
    referee.start()
    assert meetings_of(referee) == [["ann", f"m{n}"] for n in range(4)]

    referee.join("ben", adult=False)
    end_round(referee)
    assert referee.seat_of("ben")
    referee.leave("ben")
    end_round(referee)
    referee = make(start=False, **settings)
    assert sum("ben" in meeting for meeting in meetings_of(referee)) == 1

    referee.join("ben", adult=False)
    while referee.progress.stage != "over":
        end_round(referee)
    everyone = [[person, f"m{n}"] for person in ("ann", "ben") for n in range(4)]
    assert meetings_of(referee) == [["ann", "ben"], *everyone]
    assert "cy" not in {player.id for player in read_results(referee.results_path).players}


def test_a_new_draw_keeps_to_the_rounds_and_repeats_no_game(make):
    referee = make(start=False, format="one-to-two", people=["ann", "ben", "cy"], rounds=4)
    referee.join("ann", adult=False)
    with pytest.raises(Refused, match="Too few"):
        referee.start()
    referee.join("ben", adult=False)
    referee.start()
    referee.join("cy", adult=False)
    while referee.progress.stage != "over":
        end_round(referee)
    games = [(g.seats[0].player, frozenset(s.player for s in g.seats)) for g in referee.games]
    assert (referee.rounds, len(games), len(set(games))) == (4, 4, 4)


def test_a_judge_who_waits_for_a_silent_witness_does_not_forfeit(make):
    referee = make(format="one-to-two", people=["ann", "ben"])
    play = referee.plays[0]
    judge, *witnesses = play.game.seats
    for seat, thread in enumerate(play.game.threads, 1):
        play.move(0, thread, "Who are you?")
        play.advance(1)
        if play.game.seats[seat].kind == "machine":
            play.move(seat, thread, "Me.")
    witness = next(seat for seat in witnesses if seat.kind == "human")
    warned = set()
    while play.game.is_live:
        warned |= {p for p in ("ann", "ben") if player_view(referee, p)["game"]["warned"]}
        referee.advance(1)
    assert warned == {seat.player for seat in play.game.seats if seat.forfeit} == {witness.player}
    assert referee.progress.entrants[judge.player].status == "joined"


def test_a_judge_who_asks_nothing_forfeits(make):
    referee = make(format="one-to-two", people=["ann", "ben"])
    play = referee.plays[0]
    referee.advance(301)
    assert [bool(seat.forfeit) for seat in play.game.seats] == [True, False, False]


@pytest.mark.parametrize("settings", [{}, {"test": "lovelace"}, {"test": "winograd"}], ids=str)
def test_a_machine_that_is_never_heard_forfeits_when_time_is_up(make, settings):
    referee = make(minutes=1, winograd=WORDS, **settings)
    play, ann = referee.seat_of("ann")
    referee.advance(40)
    for thread in play.game.threads:
        if (step := play.step(thread)).seat == ann:
            play.move(ann, thread, PAIR if step.kind == "pair" else "Hello?")
    referee.advance(20)
    assert read_results(referee.results_path).games[0].forfeited_by == ["m"]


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


def test_the_answerer_is_not_sent_the_key_nor_the_setter_the_answers(make):
    play = make(test="winograd", winograd=WORDS).plays[0]
    say(play), say(play, "Beep, the grass")
    assert "Beep" not in str(game_view(play, 0))
    assert "(the" not in str(game_view(play, 1)["threads"])


def test_the_transcript_shows_the_options_that_a_number_stands_for(make):
    referee = make(test="winograd", winograd=WORDS)
    play = referee.plays[0]
    say(play), say(play, "2")
    referee.finish()
    _, asked, answer = read_results(referee.results_path).games[0].conversations[0]
    second = play.game.threads[0].messages[0].questions[0].options[1]
    assert asked.text.endswith(f", or 2: {second}?")
    assert answer.text.startswith("2 (")
