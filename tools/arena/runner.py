"""Keeps a contest's clock going, and has its machines play."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from ...knowledge.errors import DinahError
from .contest import locating_errors, read_contest
from .game import Play
from .machines import MachinePlayer, exchanges_in
from .referee import Referee
from .scripts import Step
from .state import Thread
from .store import ContestStore
from .voices import open_voice

TICK_SECONDS = 0.05
# Time during which the computer was asleep must not count against the players.
_LONGEST_TICK = 2.0
_GREET_AGAIN_SECONDS = 5

log = logging.getLogger("dinah.arena")


class Runner:
    def __init__(self, referee: Referee, machines: dict[str, MachinePlayer]) -> None:
        self.referee = referee
        # Set and replaced whenever something has changed.
        self.changed = asyncio.Event()
        self.machines = machines
        self._tasks: dict[Hashable, asyncio.Task[None]] = {}
        self._considered: dict[tuple[int, int], object] = {}

    async def run(self) -> None:
        """Until cancelled, or until the contest cannot be saved."""
        now = asyncio.get_running_loop().time
        last, revision = now(), -1
        for name, machine in self.machines.items():
            self._tasks[name] = asyncio.create_task(self._greet(machine))
        try:
            while True:
                elapsed, last = now() - last, now()
                self.referee.advance(min(elapsed, _LONGEST_TICK))
                reaped = self._reap()
                if reaped or revision != self.referee.revision:
                    revision = self.referee.revision
                    self._prompt_machines()
                    self.changed.set()
                    self.changed = asyncio.Event()
                await asyncio.sleep(TICK_SECONDS)
        finally:
            for task in self._tasks.values():
                task.cancel()
            await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _greet(self, machine: MachinePlayer) -> None:
        """Until it answers or play begins, so that the organiser can put a fault right."""
        while self.referee.progress.stage == "lobby":
            await machine.greet()
            self.referee.revision += 1
            if not machine.fault:
                return
            await asyncio.sleep(_GREET_AGAIN_SECONDS)

    def _reap(self) -> bool:
        finished = [key for key, task in self._tasks.items() if task.done()]
        for key in finished:
            self._tasks.pop(key).result()
        return bool(finished)

    def _prompt_machines(self) -> None:
        for play in self.referee.plays:
            for seat, sitter in enumerate(play.game.seats):
                if sitter.kind == "machine" and play.game.is_live:
                    self._prompt(play, seat, self.machines[sitter.player])

    def _prompt(self, play: Play, seat: int, machine: MachinePlayer) -> None:
        place = play.game.number, seat
        for thread in play.threads_of(seat):
            if (step := play.step(thread)) and step.seat == seat:
                move = partial(self._move, play, machine, thread, step)
                self._begin((place, thread.seats), play, seat, move)
        if play.choices(seat):
            # An unsure judge is asked again only when it has heard more.
            situation = play.game.phase, exchanges_in(play, seat)
            if self._considered.get(place) != situation and place not in self._tasks:
                self._considered[place] = situation
                self._begin(place, play, seat, partial(self._decide, play, machine, seat))

    def _begin(
        self, key: Hashable, play: Play, seat: int, work: Callable[[], Awaitable[None]]
    ) -> None:
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(self._attempt(play, seat, work))

    async def _attempt(self, play: Play, seat: int, work: Callable[[], Awaitable[None]]) -> None:
        phase = play.game.phase
        try:
            await work()
        except Exception as error:
            if not isinstance(error, DinahError):
                log.exception("machine %r failed", play.game.seats[seat].player)
            if play.game.phase == phase:
                play.forfeit(seat, str(error) or type(error).__name__)
        self.referee.save([play.game])

    async def _move(self, play: Play, machine: MachinePlayer, thread: Thread, step: Step) -> None:
        if play.step(thread) == step:
            content = await machine.move(play, step.seat, thread, step)
            if play.step(thread) == step:
                play.move(step.seat, thread, content)

    async def _decide(self, play: Play, machine: MachinePlayer, seat: int) -> None:
        if play.choices(seat):
            decision = await machine.decide(play, seat)
            if decision and play.choices(seat):
                play.decide(seat, *decision)


@asynccontextmanager
async def opened(path: Path, data: Path) -> AsyncIterator[Runner]:
    """The contest of a file, carried on from wherever it had got to under `data`."""
    contest = read_contest(path)
    async with AsyncExitStack() as stack:
        machines = {}
        with locating_errors(path):
            for number, machine in enumerate(contest.machines):
                voice = await open_voice(machine, f"machines[{number}]", path.parent, contest.seed)
                stack.push_async_callback(voice.close)
                machines[machine.id] = MachinePlayer(machine, voice)
            store = ContestStore(data / "arena" / path.stem)
            stack.callback(store.close)
            referee = Referee(contest, store)
        yield Runner(referee, machines)
        with suppress(DinahError):
            referee.save_round()
