"""From games to a results file."""

from collections.abc import Iterator

from .contest import Contest
from .marking import with_options
from .results import AnswerMark, GameTranscript, PairVerdict, Results, Said, SingleVerdict, Verdict
from .state import Game, Question, Seat, Thread


def results_of(contest: Contest, games: list[Game], provisional: bool) -> Results:
    seated = {seat.player for game in games for seat in game.seats}
    results = Results(
        title=contest.title,
        test=contest.test,
        format=contest.format,
        provisional=provisional,
        players=[p for p in contest.players if p.kind == "machine" or p.id in seated],
        verdicts=[],
    )
    for game in games:
        if game.phase in ("done", "void"):
            results.games.append(transcript_of(game))
        if game.phase == "done":
            results.verdicts += [_verdict(game, seat) for seat in game.seats if seat.verdict]
            for thread in game.threads:
                setter, answerer = (game.seats[seat].player for seat in thread.seats)
                marks = (message.right for message in thread.messages)
                results.answers += [AnswerMark(setter, answerer, m) for m in marks if m is not None]
    return results


def _verdict(game: Game, judge: Seat) -> Verdict:
    others = [seat for seat in game.seats if seat is not judge]
    if len(others) == 1:
        return SingleVerdict(
            judge.player, others[0].player, "human" if judge.verdict == "human" else "machine"
        )
    by_kind = {seat.kind: seat.player for seat in others}
    picked = next(seat.player for seat in others if seat.alias == judge.verdict)
    return PairVerdict(judge.player, by_kind["human"], by_kind["machine"], picked)


def transcript_of(game: Game) -> GameTranscript:
    notes = []
    for seat in game.seats:
        if seat.verdict:
            calls = _verdict(game, seat).calls().items()
            taken = (f"{name} for a {'person' if human else 'machine'}" for name, human in calls)
            notes.append(" ".join([f"{seat.player} took {' and '.join(taken)}.", *seat.reasons]))
        if seat.forfeit:
            notes.append(f"{seat.player} forfeited: {seat.forfeit}.")
    if game.phase == "void":
        notes.append("The game was not finished, and does not count.")
    return GameTranscript(
        game.round,
        [seat.player for seat in game.seats],
        [list(_conversation(game, thread)) for thread in game.threads],
        notes,
        [seat.player for seat in game.seats if seat.forfeit],
    )


def _conversation(game: Game, thread: Thread) -> Iterator[Said]:
    questions: Iterator[Question] = iter(())
    for message in thread.messages:
        text = f"Topic: {message.text}" if message.kind == "topic" else message.text
        if message.kind == "pair":
            questions = iter(message.questions)
        elif message.kind == "answer":
            yield Said(game.seats[thread.seats[0]].player, with_options(next(questions)))
            text += " (right)" if message.right else " (wrong)"
        yield Said("" if message.seat is None else game.seats[message.seat].player, text)
