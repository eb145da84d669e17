"""Each child's heartbeat, in shared memory, beside two notices: stopping, and new lessons."""

import asyncio
import mmap
import time

BEAT_SECONDS = 0.25
_STOPPING, _LESSONS, _FIRST_BEAT = range(3)


class Heartbeats:
    def __init__(self, rows: int) -> None:
        self._cells = memoryview(mmap.mmap(-1, (_FIRST_BEAT + rows) * 8)).cast("d")
        # This process's row, set after the fork.
        self.row = 0

    def beat(self) -> None:
        """The first beat also says that the child is ready."""
        self._cells[_FIRST_BEAT + self.row] = time.monotonic()

    def keep_beating(self) -> None:
        self.beat()
        asyncio.get_running_loop().call_later(BEAT_SECONDS, self.keep_beating)

    def last_beat(self, row: int) -> float:
        return self._cells[_FIRST_BEAT + row]

    def announce_stop(self) -> None:
        self._cells[_STOPPING] = 1

    def stopping(self) -> bool:
        return bool(self._cells[_STOPPING])

    def announce_lessons(self) -> None:
        self._cells[_LESSONS] = time.monotonic()

    def lessons_stamp(self) -> float:
        """Changes whenever a pump on this machine has stored a lesson."""
        return self._cells[_LESSONS]
