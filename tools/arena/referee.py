"""A whole contest: who has joined, which round is on, and keeping it all on disk."""

import secrets
from collections import deque
from collections.abc import Iterable
from itertools import chain
from random import Random

import msgspec

from ...knowledge.files.disk import replacing
from .contest import Contest
from .documents import FieldError
from .game import SILENT, Play, draw_aliases, new_game
from .pacing import Pacer
from .results import Results
from .schedule import meetings, plan_rounds
from .state import ContestState, Entrant, Game
from .store import ContestStore
from .tally import results_of
from .text import Refused, checked

RESULTS_FILE = "results.json"
_CLOCK_SAVE_SECONDS = 5
# A game's aliases avoid this many of those that its people saw most recently.
_ALIASES_AVOIDED = 45


class Referee:
    def __init__(self, contest: Contest, store: ContestStore) -> None:
        meetings(contest)
        self.contest = contest
        self.results_path = store.folder / RESULTS_FILE
        # Goes up with every change.
        self.revision = 0
        self._store = store
        self._random = Random(contest.seed)
        self._rested = self._unsaved = 0.0
        saved, self.games = store.load()
        self.progress = self._resume(saved)
        self._pacer = Pacer(contest.pace, self.progress.overruns)
        self.plays = self._plays_of_round()
        for game in self.games:
            # After a restart, people get the full time to reconnect.
            for seat in game.seats if game.is_live else ():
                seat.active_at = game.clock
        self.save()

    def _resume(self, saved: ContestState | None) -> ContestState:
        contest = self.contest
        fresh = ContestState(
            secrets.token_urlsafe(16), contest.test, contest.format, contest.players
        )
        if saved and saved.stage != "lobby":
            changed = set(saved.players) ^ set(fresh.players)
            for field, differs in (
                ("test", saved.test != fresh.test),
                ("format", saved.format != fresh.format),
                ("people", any(player.kind == "human" for player in changed)),
                ("machines", bool(changed)),
            ):
                if differs:
                    raise FieldError(
                        field,
                        f"this has changed since the contest in {self._store.folder} began. "
                        "Change it back, or give another --data to start afresh",
                    )
            return saved
        known = saved.entrants if saved else {}
        fresh.organiser_token = (saved or fresh).organiser_token
        fresh.entrants = {
            player.id: known.get(player.id) or Entrant(secrets.token_urlsafe(12))
            for player in fresh.players
            if player.kind == "human"
        }
        return fresh

    def _plays_of_round(self) -> list[Play]:
        games = (game for game in self.games if game.round == self.progress.round)
        return [Play(self.contest, game, self._pacer) for game in games]

    @property
    def rounds(self) -> int:
        return self.games[-1].round if self.games else 0

    def results(self) -> Results:
        return results_of(self.contest, self.games, provisional=self.progress.stage != "over")

    def save(self, games: Iterable[Game] = ()) -> None:
        self.revision += 1
        self._store.save(self.progress, games, len(self.games))

    def save_round(self) -> None:
        self._unsaved = 0.0
        self.save(play.game for play in self.plays)

    def seat_of(self, person: str) -> tuple[Play, int] | None:
        for play in self.plays:
            for number, seat in enumerate(play.game.seats):
                if seat.player == person:
                    return play, number
        return None

    def join(self, person: str, adult: bool) -> None:
        if self.contest.adults_only and not adult:
            raise Refused("This contest is for college-educated adults.")
        self.progress.entrants[person].status = "joined"
        self.save()

    def leave(self, person: str) -> None:
        if person not in self.progress.entrants:
            raise Refused("Nobody has that name.")
        self.progress.entrants[person].status = "left"
        if found := self.seat_of(person):
            found[0].forfeit(found[1], "left")
        self.save_round()

    def start(self) -> None:
        if self.progress.stage != "lobby":
            raise Refused("The contest has already started.")
        if all(entrant.status != "joined" for entrant in self.progress.entrants.values()):
            raise Refused("Nobody has joined yet.")
        self._plan()
        if not self.games:
            raise Refused("Too few people have joined for a game.")
        self._begin_round()

    def _absent(self) -> list[str]:
        entrants = self.progress.entrants
        return [person for person in entrants if entrants[person].status != "joined"]

    def _plan(self) -> None:
        """Draw the rounds still to come, among the people who are here."""
        contest, progress, random = self.contest, self.progress, self._random
        progress.absent = self._absent()
        self.games = [game for game in self.games if game.round <= progress.round]
        seen = {person: deque[str](maxlen=_ALIASES_AVOIDED) for person in progress.entrants}

        def remember(game: Game) -> None:
            for seat in game.seats:
                if seat.kind == "human":
                    seen[seat.player].extend(other.alias for other in game.seats)

        for game in self.games:
            remember(game)
        rounds = plan_rounds(contest, random, progress.absent, self.games)
        for round, games in enumerate(rounds, progress.round + 1):
            for meeting in games:
                stale = chain(*(seen.get(player.id, ()) for player in meeting))
                aliases = draw_aliases(len(meeting), stale, random)
                game = new_game(contest, len(self.games) + 1, round, meeting, aliases, random)
                self.games.append(game)
                remember(game)
        self.save(self.games)

    def _has_next_round(self) -> bool:
        """Draws again first, if people have come or gone."""
        if self._absent() != self.progress.absent:
            self._plan()
        return self.progress.round < self.rounds

    def _begin_round(self) -> None:
        self.progress.stage = "round"
        self.progress.round += 1
        self.plays = self._plays_of_round()
        for play in self.plays:
            play.game.phase = "playing"
            play.advance(0)
        self.save_round()

    def set_topic(self, topic: str) -> None:
        playing = [play for play in self.plays if play.game.phase == "playing"]
        if not playing or not self.contest.is_chat:
            raise Refused("No conversation is going on.")
        for play in playing:
            play.announce(checked(topic, "topic"))
        self.save_round()

    def call_time(self) -> None:
        for play in self.plays:
            play.stop_talking()
        self.save_round()

    def finish(self) -> None:
        """End the contest now. Verdicts already given on finished conversations still count."""
        if self.progress.stage == "lobby":
            raise Refused("The contest has not started.")
        for play in self.plays:
            play.stop_talking()
            if play.game.is_live:
                play.game.phase = "done"
        results = msgspec.json.encode(results_of(self.contest, self.games, provisional=False))
        with replacing(self.results_path, sync=True) as file:
            file.write(msgspec.json.format(results) + b"\n")
        self.progress.stage = "over"
        self.save_round()

    def publish(self) -> None:
        if self.progress.stage != "over":
            raise Refused("The results would give players away before the contest is over.")
        self.progress.published = True
        self.save()

    def advance(self, seconds: float) -> None:
        if self.progress.stage == "round":
            self._advance_round(seconds)
        elif self.progress.stage == "break":
            self._rested += seconds
            if self._rested < self.contest.pace.break_seconds:
                return
            if self._has_next_round():
                self._begin_round()
            else:
                self.finish()

    def _advance_round(self, seconds: float) -> None:
        changed = [play.game for play in self.plays if play.game.is_live and play.advance(seconds)]
        for seat in (seat for game in changed if game.phase == "void" for seat in game.seats):
            if seat.forfeit == SILENT:
                # Else someone who has walked away would hold up every round.
                self.progress.entrants[seat.player].status = "left"
        self._unsaved += seconds
        if any(play.game.is_live for play in self.plays):
            if self._unsaved >= _CLOCK_SAVE_SECONDS:
                self.save_round()
            elif changed:
                self.save(changed)
        # The plan stands until the break ends, so that someone who has left can come back.
        elif self.progress.round < self.rounds or self._has_next_round():
            self.progress.stage, self._rested = "break", 0.0
            self.save_round()
        else:
            self.finish()
