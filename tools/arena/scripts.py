"""What each test asks of its players: the briefing, and the next step of a conversation."""

from typing import NamedTuple

from .contest import Contest
from .state import Game, Question, Seat, StepKind, Thread

# Two machines reply at once, so their game needs a lower limit than the clock gives it.
MACHINES_ONLY_EXCHANGES = 16


class Step(NamedTuple):
    seat: int
    kind: StepKind
    prompt: str
    words: tuple[str, ...] = ()
    question: Question | None = None


def briefing(contest: Contest, seat: Seat, is_witness: bool) -> str:
    """It depends on the seat's own player and role, never on who else is in the game."""
    if contest.test == "winograd":
        return (
            "Write pairs of questions for the other player, and answer theirs. For example: "
            "“The ring slid off my finger as it was too loose. What was too loose?” (the ring). "
            "With “thin” for “loose”, the answer is my finger."
        )
    reverse = contest.test == "reverse"
    act = "Try to pass as a machine." if reverse else "Try to be taken for a person."
    if contest.test == "lovelace":
        task = "Set the other player a piece of writing, and write the one that they set you."
    elif contest.format == "one-to-one":
        task = "Chat with the other player, taking turns."
    elif is_witness:
        task = "Answer the judge, who is also questioning another player."
    else:
        return "Question both players. One is a person and one is a machine: pick the person." + (
            " The person is trying to pass as a machine." if reverse else ""
        )
    decide = " Decide whether they are a person or a machine." if seat.judges else ""
    return f"{task}{decide} {act}"


def next_step(contest: Contest, game: Game, thread: Thread) -> Step | None:
    """None once the conversation has run its course."""
    if contest.test == "winograd":
        return _winograd_step(contest, game, thread)
    if contest.test == "lovelace":
        return _lovelace_step(thread)
    return _chat_step(contest, game, thread)


def _chat_step(contest: Contest, game: Game, thread: Thread) -> Step | None:
    exchanges = contest.exchanges
    if all(seat.kind == "machine" for seat in game.seats):
        exchanges = min(exchanges, MACHINES_ONLY_EXCHANGES)
    said = sum(message.kind == "chat" for message in thread.messages)
    if said >= 2 * exchanges:
        return None
    if contest.topics.set_by == "players" and contest.seconds:
        chosen = sum(m.kind == "topic" and m.seat is not None for m in thread.messages)
        second_half = game.clock >= contest.seconds / 2 or said >= exchanges
        # The second topic waits for its chooser's turn, so that nobody is cut off mid-sentence.
        if chosen == 0 or (chosen == 1 and second_half and said % 2 == 1):
            return Step(thread.seats[chosen], "topic", "Choose the topic for this half.")
    return Step(thread.seats[said % 2], "chat", "Your turn.")


def _lovelace_step(thread: Thread) -> Step | None:
    setter, writer = thread.seats
    steps = [
        Step(setter, "constraints", "Ask for a short story or poem, and say what it must contain."),
        Step(writer, "story", "Write a short piece that meets these constraints."),
    ]
    return steps[len(thread.messages)] if len(thread.messages) < len(steps) else None


def _winograd_step(contest: Contest, game: Game, thread: Thread) -> Step | None:
    setter, answerer = thread.seats
    rules = contest.winograd
    pair, place = divmod(len(thread.messages), 3)
    if pair == rules.pairs:
        return None
    if place:
        question = thread.messages[pair * 3].questions[place - 1]
        return Step(answerer, "answer", question.text, question=question)
    turn = ((game.round - 1) * rules.pairs + pair) * 2 + setter
    required = rules.words[turn % len(rules.words)]
    prompt = (
        "Write two questions that differ by a word or two, so that the answer flips and only "
        f"common sense tells which is right. Use: {', '.join(required)}."
    )
    return Step(setter, "pair", prompt, tuple(required))
