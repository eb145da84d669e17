"""All that a player is ever sent during a contest.

Nothing here may depend on who or what another seat is. A test swaps a person for a machine and
requires the very same view.
"""

from math import ceil
from typing import Any

from .game import Play
from .referee import Referee
from .state import Thread
from .text import LIMITS

View = dict[str, Any]


def player_view(referee: Referee, person: str) -> View:
    progress = referee.progress
    status = progress.entrants[person].status
    view: View = {"round": progress.round, "rounds": referee.rounds}
    if progress.stage == "over":
        return view | {"screen": "published" if progress.published else "over"}
    if status != "joined":
        return view | {"screen": status}
    if progress.stage == "lobby":
        return view | {"screen": "lobby"}
    found = referee.seat_of(person)
    if not found:
        return view | {"screen": "bye"}
    play, seat = found
    if play.game.phase == "void":
        return view | {"screen": "void"}
    if play.game.phase != "playing" and not play.choices(seat):
        # The same whether or not the other has yet to decide.
        return view | {"screen": "rest"}
    return view | {"screen": "game", "game": game_view(play, seat)}


def game_view(play: Play, seat: int) -> View:
    game = play.game
    return {
        "alias": game.seats[seat].alias,
        "briefing": play.briefing(seat),
        "chat": play.contest.is_chat,
        "limit": LIMITS["chat"],
        "talking": game.phase == "playing",
        "threads": [_thread_view(play, thread, seat) for thread in play.threads_of(seat)],
        "choices": play.choices(seat),
        "decided": game.seats[seat].verdict is not None,
        "warned": play.forfeits_in(seat) is not None,
    }


def seconds_left(play: Play) -> int | None:
    limit = play.contest.seconds
    return ceil(limit - play.game.clock) if limit and play.game.phase == "playing" else None


def _thread_view(play: Play, thread: Thread, seat: int) -> View:
    other = play.game.seats[thread.other(seat)].alias
    lines = []
    for message in play.visible(thread, seat):
        mine = message.seat == seat
        # A pair holds its answers, and an answer's wording would show who gave it.
        if mine or message.kind not in ("pair", "answer"):
            author = "organiser" if message.seat is None else "you" if mine else "other"
            lines.append({"by": author, "kind": message.kind, "text": message.text})
    heading = other
    if not play.contest.is_chat:
        heading = f"Your task for {other}" if thread.seats[0] == seat else f"{other}’s task for you"
    view: View = {"with": other, "heading": heading, "lines": lines, "step": None}
    view["finished"] = play.is_finished(thread)
    if (step := play.step(thread)) and step.seat == seat:
        view["step"] = {
            "number": thread.moves,
            "kind": step.kind,
            "prompt": step.prompt,
            "limit": LIMITS[step.kind],
            "options": step.question.options if step.question else [],
        }
    return view
