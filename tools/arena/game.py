"""The game loop that every test shares. It does no I/O, and time passes only by `advance`."""

import secrets
from collections.abc import Iterable
from random import Random

from .contest import Contest
from .pacing import Pacer
from .schedule import Meeting
from .scripts import Step, briefing, next_step
from .state import Game, GameMessage, Seat, Thread
from .text import Refused, checked
from .winograd import WinogradPair, is_right, questions_of

_COLOURS = "Amber Azure Coral Golden Indigo Ivory Jade Lilac Olive Ruby Silver Teal".split()
_ANIMALS = "Badger Crane Falcon Gecko Hare Heron Lynx Marten Otter Puffin Seal Wren".split()
ALIASES = frozenset(f"{colour} {animal}" for colour in _COLOURS for animal in _ANIMALS)


def draw_aliases(count: int, stale: Iterable[str], random: Random) -> list[str]:
    """The aliases share no word, so that a judge cannot mix them up."""
    fresh, drawn = sorted(ALIASES.difference(stale)), []
    for _ in range(count):
        drawn.append(alias := random.choice(fresh))
        fresh = [other for other in fresh if set(other.split()).isdisjoint(alias.split())]
    return drawn


def new_game(
    contest: Contest, number: int, round: int, meeting: Meeting, aliases: list[str], random: Random
) -> Game:
    if contest.format == "one-to-two":
        players = [meeting[0], *random.sample(meeting[1:], 2)]
        judging = [True, False, False]
        threads = [Thread((0, 1)), Thread((0, 2))]
    else:
        players = random.sample(meeting, 2)
        judging = [contest.judges(player.kind) for player in players]
        threads = [Thread((0, 1))] if contest.is_chat else [Thread((0, 1)), Thread((1, 0))]
    seats = [
        Seat(player.id, player.kind, alias, judges)
        for player, alias, judges in zip(players, aliases, judging, strict=True)
    ]
    return Game(number, round, secrets.token_hex(12), seats, threads)


class Play:
    """One game under the contest's rules."""

    def __init__(self, contest: Contest, game: Game, pacer: Pacer) -> None:
        self.contest = contest
        self.game = game
        self._pacer = pacer
        self._seat_numbers = range(len(game.seats))

    def random(self, *purpose: object) -> Random:
        return Random(repr((self.game.key, *purpose)))

    def briefing(self, seat: int) -> str:
        return briefing(self.contest, self.game.seats[seat], is_witness=seat > 0)

    def threads_of(self, seat: int) -> list[Thread]:
        return [thread for thread in self.game.threads if seat in thread.seats]

    def visible(self, thread: Thread, seat: int) -> list[GameMessage]:
        return [m for m in thread.messages if m.seat == seat or m.due <= self.game.clock]

    def step(self, thread: Thread) -> Step | None:
        """The move that is awaited. There is none while a message is being held."""
        if self.game.phase != "playing" or self._turn_began(thread) > self.game.clock:
            return None
        return next_step(self.contest, self.game, thread)

    def is_finished(self, thread: Thread) -> bool:
        return self._turn_began(thread) <= self.game.clock and not self.step(thread)

    def _turn_began(self, thread: Thread) -> float:
        return next((m.due for m in reversed(thread.messages) if m.seat is not None), 0.0)

    def move(self, seat: int, thread: Thread, content: str | WinogradPair) -> None:
        step = self.step(thread)
        if step is None or step.seat != seat:
            raise Refused("It is not your turn.")
        random = self.random(thread.seats, len(thread.messages))
        message = GameMessage(step.kind, seat, "", self.game.clock)
        if step.kind == "pair":
            if not isinstance(content, WinogradPair):
                raise Refused("Send two questions with their answers.")
            message.questions = questions_of(content, list(step.words), random)
            message.text = "\n".join(f"{q.text} ({q.options[q.key]})" for q in message.questions)
        elif isinstance(content, str):
            message.text = checked(content, step.kind)
        else:
            raise Refused("Send a text.")
        if step.question:
            message.right = is_right(step.question, message.text)
        if any(other.kind == "human" for other in self.game.seats):
            began = self._turn_began(thread)
            author, took = self.game.seats[seat].kind, self.game.clock - began
            # A person picks an answer without typing it.
            typed = "" if step.question else message.text
            delay = self._pacer.delay(author, step.kind, typed, took, random)
            message.due = max(began + delay, self.game.clock)
        thread.messages.append(message)
        self.game.seats[seat].active_at = self.game.clock

    def announce(self, topic: str) -> None:
        for thread in self.game.threads:
            # Ahead of a message that is still being held, as the reader will see them.
            place = sum(message.due <= self.game.clock for message in thread.messages)
            thread.messages.insert(place, GameMessage("topic", None, topic, self.game.clock))

    def choices(self, seat: int) -> list[str]:
        """The verdicts open to a seat just now."""
        sitter = self.game.seats[seat]
        early = self.game.phase == "playing" and self.contest.is_chat and not self.contest.seconds
        if not sitter.judges or sitter.verdict or sitter.forfeit:
            return []
        if self.game.phase != "deciding" and not early:
            return []
        if self.contest.format == "one-to-one":
            return ["human", "machine"]
        return [witness.alias for witness in self.game.seats[1:]]

    def decide(self, seat: int, verdict: str, reasons: list[str] | None = None) -> None:
        if verdict not in self.choices(seat):
            raise Refused("That verdict is not open to you now.")
        sitter = self.game.seats[seat]
        sitter.verdict, sitter.reasons, sitter.active_at = verdict, reasons or [], self.game.clock

    def forfeit(self, seat: int, reason: str) -> None:
        """An unfinished conversation voids the game. After it, only the seat's verdict is lost."""
        if self.game.phase in ("planned", "playing"):
            self.game.seats[seat].forfeit = reason
            self._drop_held_messages()
            self.game.phase = "void"
        elif self.choices(seat):
            self.game.seats[seat].forfeit = reason

    def stop_talking(self) -> None:
        game = self.game
        if game.phase != "playing":
            return
        self._drop_held_messages()
        heard = {m.seat for t in game.threads for m in t.messages if m.kind in ("chat", "story")}
        # No verdict can be fair on a player who has not been heard.
        unheard = len(heard) < len(game.seats) and self.contest.test != "winograd"
        game.phase = "void" if unheard else "deciding"
        for seat in game.seats:
            seat.active_at = game.clock

    def _drop_held_messages(self) -> None:
        for thread in self.game.threads:
            thread.messages = [m for m in thread.messages if m.due <= self.game.clock]

    def advance(self, seconds: float) -> bool:
        """Let time pass, and say whether that changed anything."""
        before = self._fingerprint()
        self.game.clock += seconds
        if self.game.phase == "playing":
            self._rotate_topic()
            if self._talk_is_over():
                self.stop_talking()
        for number, seat in enumerate(self.game.seats):
            if seat.kind == "human" and self._idle(number) > self.contest.pace.patience_seconds:
                self.forfeit(number, "did not answer in time")
        if self.game.phase == "deciding" and not any(map(self.choices, self._seat_numbers)):
            self.game.phase = "done"
        return self._fingerprint() != before

    def _fingerprint(self) -> object:
        game = self.game
        delivered = [sum(m.due <= game.clock for m in thread.messages) for thread in game.threads]
        steps = [self.step(thread) for thread in game.threads]
        return game.phase, delivered, steps, [seat.forfeit for seat in game.seats]

    def _idle(self, seat: int) -> float:
        """For how long the game has been waiting for a seat."""
        active_at = self.game.seats[seat].active_at
        if self.game.phase == "deciding":
            return self.game.clock - active_at
        owed = [
            self._turn_began(thread)
            for thread in self.game.threads
            if (step := self.step(thread)) and step.seat == seat
        ]
        return self.game.clock - max(active_at, *owed) if owed else 0.0

    def _rotate_topic(self) -> None:
        topics, game = self.contest.topics, self.game
        is_due = game.clock >= game.listed_topics * topics.every_minutes * 60
        if topics.set_by == "organiser" and topics.subjects and is_due:
            if game.listed_topics == 0 or len(topics.subjects) > 1:
                turn = game.round - 1 + game.listed_topics
                self.announce(topics.subjects[turn % len(topics.subjects)])
            game.listed_topics += 1

    def _talk_is_over(self) -> bool:
        game, limit = self.game, self.contest.seconds
        if limit and game.clock >= limit:
            return True
        if all(map(self.is_finished, game.threads)):
            return True
        return not limit and self.contest.is_chat and all(map(self._is_sure, self._seat_numbers))

    def _is_sure(self, seat: int) -> bool:
        sitter = self.game.seats[seat]
        if sitter.judges:
            return sitter.verdict is not None
        if self.contest.format == "one-to-one" and sitter.kind == "machine":
            # A person in this seat would be making up their own mind, so the game must not
            # always end the moment that the other has decided.
            said = sum(message.seat == seat for message in self.game.threads[0].messages)
            return said >= self.random("stays", seat).randint(4, 14)
        return True
