"""Small contests worked out by hand from the paper's rules."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.tools.arena.results import check_results
from dinah.tools.arena.scoring import score, share_of


def scored(players, verdicts, threshold=1.0, format="one-to-one", **more):
    """Players are written "h1 m1:team": a person's id starts with h."""
    entries = []
    for entry in players.split():
        name, _, team = entry.partition(":")
        kind = "human" if name[0] == "h" else "machine"
        entries.append({"id": name, "kind": kind, "team": team or None})
    single = format == "one-to-one"
    fields = ("judge", "subject", "says") if single else ("judge", "human", "machine", "picked")
    rows = [dict(zip(fields, verdict.split(), strict=True)) for verdict in verdicts]
    document = {"format": format, "players": entries, "verdicts": rows, **more}
    return score(check_results(document), threshold)


def outcome(scores, name):
    machine = scores.machines[name]
    return machine.taken_for_human, machine.passes_turing, machine.passes_meta


FOOLS_BOTH = ["h1 m1 human", "h2 m1 human"]


def test_one_judge_who_is_not_fooled_fails_a_machine_under_the_strict_rule():
    scores = scored("h1 h2 m1 m2", [*FOOLS_BOTH, "h1 m2 human", "h2 m2 machine"])
    assert outcome(scores, "m1") == (1.0, True, False)
    assert outcome(scores, "m2") == (0.5, False, False)


def test_machines_verdicts_do_not_count_towards_the_turing_test():
    scores = scored("h1 m1 m2", ["h1 m1 machine", "m2 m1 human", "h1 m2 human", "m1 m2 machine"])
    assert outcome(scores, "m1")[:2] == (0.0, False)
    assert outcome(scores, "m2")[:2] == (1.0, True)


@pytest.mark.parametrize(
    ("on_person", "on_machine", "passes"),
    [("human", "machine", True), ("machine", "machine", False), ("human", "human", False)],
)
def test_the_meta_test_takes_right_verdicts_on_both_kinds(on_person, on_machine, passes):
    verdicts = [*FOOLS_BOTH, "h1 m2 machine", f"m1 h1 {on_person}", f"m1 m2 {on_machine}"]
    assert outcome(scored("h1 h2 m1 m2", verdicts), "m1") == (1.0, True, passes)


def test_many_right_verdicts_on_people_do_not_make_up_for_a_missed_machine():
    verdicts = [*FOOLS_BOTH, "m1 m2 human", *["m1 h1 human"] * 19]
    assert outcome(scored("h1 h2 m1 m2", verdicts, 0.9), "m1") == (1.0, True, False)


@pytest.mark.parametrize("says", ["human", "machine"])
def test_any_verdict_on_a_machine_that_passes_is_right(says):
    verdicts = [*FOOLS_BOTH, "h1 m2 human", "m1 h1 human", f"m1 m2 {says}"]
    assert scored("h1 h2 m1 m2", verdicts).machines["m1"].passes_meta


def test_a_good_judge_that_fools_nobody_passes_only_the_inverted_test():
    machine = scored("h1 m1 m2", ["h1 m1 machine", "m1 h1 human", "m1 m2 machine"]).machines["m1"]
    assert (machine.passes_turing, machine.passes_inverted, machine.passes_meta) == (
        False,
        True,
        False,
    )


@pytest.mark.parametrize(
    ("fooled", "of", "threshold", "passes"),
    [(9, 10, 0.9, True), (27, 30, 0.9, True), (8, 9, 0.9, False), (7, 100, 0.07, True),
     (5, 6, 5 / 6, True), (99, 100, 1.0, False)],
)  # fmt: skip
def test_a_threshold_that_is_exactly_met_is_reached(fooled, of, threshold, passes):
    verdicts = ["h1 m1 human"] * fooled + ["h1 m1 machine"] * (of - fooled)
    assert scored("h1 m1", verdicts, threshold).machines["m1"].passes_turing is passes


@pytest.mark.parametrize("format", ["one-to-one", "one-to-two"])
@pytest.mark.parametrize("threshold", [0.0, 1.0])
def test_nothing_is_passed_without_verdicts(format, threshold):
    scores = scored("h1 m1", [], threshold, format)
    assert outcome(scores, "m1") == (0.0, False, False)
    assert scores.machines["m1"].as_human.interval == (0.0, 1.0)


def test_verdicts_within_a_team_or_on_oneself_are_left_out():
    verdicts = ["h1 m1 machine", "h2 m1 human", "m1 m2 human", "m1 m1 human", "m1 h2 human"]
    scores = scored("h1:x h2 m1:x m2:x", verdicts)
    assert outcome(scores, "m1") == (1.0, True, True)
    assert scores.left_out == 3


def test_a_machine_that_judged_only_its_team_gave_no_verdict():
    assert outcome(scored("h1:x h2 m1:x", ["h2 m1 human", "m1 h1 human"]), "m1")[1:] == (
        True,
        False,
    )


def test_one_to_two_is_passed_at_one_half_whatever_the_threshold():
    verdicts = ["h1 h2 m1 m1", "h2 h1 m1 h1", "h1 h2 m2 m2", "h2 h1 m2 h1", "h3 h1 m2 h1"]
    for threshold in (0.1, 1.0):
        scores = scored("h1 h2 h3 m1 m2", verdicts, threshold, "one-to-two")
        assert outcome(scores, "m1") == (0.5, True, False)
        assert outcome(scores, "m2") == (1 / 3, False, False)


@pytest.mark.parametrize(
    ("people_pick", "it_picks", "passes"),
    [("h2", "h1", True), ("h2", "m2", False), ("m2", "m2", True)],
)
def test_one_to_two_excuses_a_wrong_pick_only_if_that_machine_passes(people_pick, it_picks, passes):
    verdicts = ["h1 h2 m1 m1", f"h1 h2 m2 {people_pick}", f"m1 h1 m2 {it_picks}"]
    assert scored("h1 h2 m1 m2", verdicts, 1, "one-to-two").machines["m1"].passes_meta is passes


def test_one_to_two_leaves_out_a_judge_who_sides_with_either_player():
    verdicts = ["h1 h2 m1 m1", "h3 h4 m1 m1", "h2 h1 m1 h1"]
    scores = scored("h1:x h2 h3:y h4:y m1:x", verdicts, 1, "one-to-two")
    assert (scores.machines["m1"].as_human.of, scores.left_out) == (1, 2)


PEOPLE, MACHINES = ["h1", "h2", "h3"], ["m1", "m2", "m3"]


@pytest.mark.parametrize("format", ["one-to-one", "one-to-two"])
@given(random=st.randoms(use_true_random=False), threshold=st.sampled_from([0.5, 0.9, 1.0]))
def test_a_better_machine_that_passes_never_makes_another_fail(format, random, threshold):
    def play(judge, game, better):
        *others, subject = game
        if better and subject == "m3":
            # People are all fooled by it, and machines say what they like.
            fooled = judge in PEOPLE or random.random() < 0.5
        else:
            chance = {"m1": 0.95 if judge in PEOPLE else 0.1, "m2": 0.2, "m3": 0.2}
            fooled = random.random() < chance.get(subject, 0.95)
        single = "human" if fooled else "machine"
        return " ".join([judge, *game, (subject if fooled else others[0]) if others else single])

    singles = [(name,) for name in PEOPLE + MACHINES]
    pairs = [(person, machine) for person in PEOPLE for machine in MACHINES]
    games = [
        (judge, game)
        for judge in PEOPLE + MACHINES
        for game in (singles if format == "one-to-one" else pairs)
        if judge not in game
    ]
    before = [play(judge, game, False) for judge, game in games]
    after = [
        play(judge, game, True) if "m3" in (judge, *game) else verdict
        for (judge, game), verdict in zip(games, before, strict=True)
    ]
    old, new = (scored(" ".join(PEOPLE + MACHINES), v, threshold, format) for v in (before, after))
    assert new.machines["m3"].passes_turing
    for name in ("m1", "m2"):
        assert new.machines[name].passes_turing == old.machines[name].passes_turing
        assert new.machines[name].passes_meta >= old.machines[name].passes_meta


def test_a_pass_survives_a_rival_that_learns_to_fool_everyone():
    common = [*FOOLS_BOTH, "m1 h1 human"]
    for rival in (["h1 m2 machine", "m1 m2 machine"], ["h1 m2 human", "m1 m2 human"]):
        assert scored("h1 h2 m1 m2", common + rival).machines["m1"].passes_meta


def test_a_person_taken_for_a_machine_passes_the_reverse_test():
    humans = scored("h1 h2 h3 m1", ["h1 h2 machine", "h2 h1 human", "m1 h3 machine"]).humans
    assert [human.passes_reverse for human in humans.values()] == [False, True, False]


def test_peerrank_reaches_the_fixed_point_of_its_equation():
    verdicts = ["h1 h2 human", "h2 h1 human", "h1 m1 human", "h2 m1 machine", "m1 h1 human"]
    ranks = scored("h1 h2 m1", verdicts).peerrank
    # At rest X = (opinion + accuracy / 3) / 2. h1 is right once and h2 twice, so they stand
    # at 2/3 and 5/6. Only h1 vouches for m1, whose opinion is thus (2/3) / (2/3 + 5/6) = 4/9.
    assert [rank.id for rank in ranks] == ["h2", "h1", "m1"]
    assert [rank.score for rank in ranks] == pytest.approx([5 / 6, 2 / 3, (4 / 9 + 1 / 3) / 2])


def test_peerrank_copes_with_judges_who_all_stand_at_zero():
    ranks = scored("h1 h2 m1", ["h1 h2 machine", "h2 h1 machine"]).peerrank
    assert [rank.score for rank in ranks] == [0, 0, 0]


@pytest.mark.parametrize(
    ("count", "of", "interval"),
    [(5, 10, (0.2366, 0.7634)), (0, 10, (0, 0.2775)), (10, 10, (0.7225, 1))],
)
def test_intervals_are_wilson_s(count, of, interval):
    assert share_of(n < count for n in range(of)).interval == pytest.approx(interval, abs=1e-4)


def test_a_pool_that_is_small_or_unequal_is_warned_of():
    def warnings(people, machines):
        names = [f"h{n}" for n in range(people)] + [f"m{n}" for n in range(machines)]
        text = " ".join(scored(" ".join(names), []).warnings)
        return "unequal" in text, "dozen" in text

    assert warnings(12, 12) == (False, False)
    assert warnings(13, 12) == (True, False)
    assert warnings(11, 11) == (False, True)


def winograd(**rights):
    """m1_h1=9 means that h1 got nine of m1's ten questions right."""
    answers = [
        {"setter": pair[:2], "answerer": pair[3:], "right": n < count}
        for pair, count in rights.items()
        for n in range(10)
    ]
    return scored("h1 m1 m2", [], test="winograd", answers=answers).machines["m1"].winograd


@pytest.mark.parametrize(
    ("change", "passes"),
    [
        ({}, True),
        ({"h1_m1": 8}, False),  # It answers badly.
        ({"m1_h1": 8}, False),  # Its questions are too hard for people.
        ({"m1_m2": 9}, False),  # They are too easy for a failing machine.
        ({"m1_m2": 10, "h1_m2": 10}, True),  # That machine is not a failing one.
    ],
)
def test_meta_winograd_takes_answering_and_setting(change, passes):
    assert winograd(**{"h1_m1": 9, "m1_h1": 9, "m1_m2": 5, "h1_m2": 5, **change}).passes is passes


def test_meta_winograd_is_not_passed_without_people_trying_the_questions():
    assert not winograd(h1_m1=10, m1_m2=0).passes
