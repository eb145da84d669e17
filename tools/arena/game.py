"""The game loop that every test shares. It does no I/O, and time passes only by `advance`."""

import secrets
from collections.abc import Iterable
from random import Random

from .contest import Contest
from .marking import is_right
from .pacing import Pacer, levelled
from .schedule import Meeting
from .scripts import Step, briefing, next_step
from .state import Game, GameMessage, Seat, Thread
from .text import Refused, checked
from .winograd import WinogradPair, questions_of

_COLOURS = "Amber Azure Coral Golden Indigo Ivory Jade Lilac Olive Ruby Silver Teal".split()
_ANIMALS = "Badger Crane Falcon Gecko Hare Heron Lynx Marten Otter Puffin Seal Wren".split()
ALIASES = frozenset(f"{colour} {animal}" for colour in _COLOURS for animal in _ANIMALS)

SILENT = "did not answer in time"
_WARNING_SECONDS = 60
# Nobody is blamed for a shorter wait than this, as when time is called by mistake.
_BLAMELESS_SECONDS = 2
# A machine does not type, so this long a wait is its own fault however long the game.
_MACHINE_SECONDS = 10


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
            message.due = max(self._due(thread, step, message.text, random), self.game.clock)
        thread.messages.append(message)
        self.game.seats[seat].active_at = self.game.clock

    def _due(self, thread: Thread, step: Step, text: str, random: Random) -> float:
        seats, began = self.game.seats, self._turn_began(thread)
        task: str = step.kind
        if self.contest.format == "one-to-two":
            # A judge thinks up questions for two conversations, so is no model for a witness.
            task += " as witness" if step.seat else " as judge"
        # A person picks an answer without typing it.
        typed = "" if step.question else text
        took = self.game.clock - began
        delay = self._pacer.delay(seats[step.seat].kind, task, typed, took, random)
        if task == "chat as witness":
            # Chance decides which side is the slower in this game.
            ratio = self.random("slower").lognormvariate(0, 0.3) ** (1 if step.seat == 1 else -1)
            delay = levelled(delay, seats[step.seat], seats[3 - step.seat], ratio)
        return began + delay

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
        if self.game.phase == "playing":
            self.game.seats[seat].forfeit = reason
            self._release_held_messages()
            self.game.phase = "void"
        elif self.choices(seat):
            self.game.seats[seat].forfeit = reason

    def stop_talking(self) -> None:
        game = self.game
        if game.phase != "playing":
            return
        late = self._unheard_and_late()
        self._release_held_messages()
        heard = {m.seat for t in game.threads for m in t.messages if m.kind in ("chat", "story")}
        # No verdict can be fair on a player who has not been heard.
        unheard = len(heard) < len(game.seats) and self.contest.test != "winograd"
        game.phase = "void" if unheard or late else "deciding"
        for seat in late:
            game.seats[seat].forfeit = "had not answered when time was up"
        for sitter in game.seats:
            sitter.active_at = game.clock

    def _unheard_and_late(self) -> set[int]:
        """The seats that have had a fair time for their first words, and have sent none."""
        game = self.game
        said = (m for thread in game.threads for m in thread.messages)
        heard = {m.seat for m in said if m.kind not in ("topic", "constraints")}
        fair = {"human": game.clock / 2, "machine": min(game.clock / 2, _MACHINE_SECONDS)}
        late = set()
        for thread in game.threads:
            if (step := self.step(thread)) and step.seat not in heard:
                waited = game.clock - self._turn_began(thread)
                if waited > max(fair[game.seats[step.seat].kind], _BLAMELESS_SECONDS):
                    late.add(step.seat)
        return late

    def _release_held_messages(self) -> None:
        clock = self.game.clock
        for thread in self.game.threads:
            if self._is_too_soon_to_show(thread):
                thread.messages.pop()
            for message in thread.messages:
                message.due = min(message.due, clock)

    def _is_too_soon_to_show(self, thread: Thread) -> bool:
        """A machine's reply to a last-second message, which a person would still be typing."""
        said = [message for message in thread.messages if message.kind == "chat"]
        if len(said) < 3 or (last := said[-1]).seat is None:
            return False
        is_machine = self.game.seats[last.seat].kind == "machine"
        return is_machine and self.game.clock < (said[-2].due + last.due) / 2

    def advance(self, seconds: float) -> bool:
        """Let time pass, and say whether that changed anything."""
        before = self._fingerprint()
        self.game.clock += seconds
        if self.game.phase == "playing":
            self._rotate_topic()
            if self._talk_is_over():
                self.stop_talking()
        for seat in self._seat_numbers:
            if self.forfeits_in(seat) == 0:
                self.forfeit(seat, SILENT)
        if self.game.phase == "deciding" and not any(map(self.choices, self._seat_numbers)):
            self.game.phase = "done"
        return self._fingerprint() != before

    def _fingerprint(self) -> object:
        game = self.game
        delivered = [sum(m.due <= game.clock for m in thread.messages) for thread in game.threads]
        steps = [self.step(thread) for thread in game.threads]
        warned = [self.forfeits_in(seat) is not None for seat in self._seat_numbers]
        return game.phase, delivered, steps, warned, [seat.forfeit for seat in game.seats]

    def forfeits_in(self, seat: int) -> float | None:
        """The seconds left to a silent person, once it is time to warn them."""
        patience = self.contest.pace.patience_seconds
        left = max(0.0, patience - self._idle(seat))
        is_near = left <= min(_WARNING_SECONDS, patience / 2)
        return left if is_near and self.game.seats[seat].kind == "human" else None

    def _idle(self, seat: int) -> float:
        """For how long the game has been waiting for a seat."""
        active_at = self.game.seats[seat].active_at
        if self.game.phase == "deciding":
            return self.game.clock - active_at if self.choices(seat) else 0.0
        threads = self.threads_of(seat)
        owed = [thread for thread in threads if (step := self.step(thread)) and step.seat == seat]
        # A judge may wait for both witnesses' replies before asking again.
        is_waiting = self.contest.is_chat and not all(
            thread in owed or self.is_finished(thread) for thread in threads
        )
        if not owed or is_waiting:
            return 0.0
        return self.game.clock - max(active_at, *map(self._turn_began, threads))

    def _rotate_topic(self) -> None:
        topics, game = self.contest.topics, self.game
        is_due = game.clock >= game.listed_topics * topics.every_minutes * 60
        if self.contest.is_chat and topics.set_by == "organiser" and topics.subjects and is_due:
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
