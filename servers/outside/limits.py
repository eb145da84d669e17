"""What every call is held to."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

ANSWER_BYTES = 64 * 1024


@contextmanager
def deadline(seconds: float, interrupt: Callable[[], None]) -> Iterator[None]:
    """A limit on the whole of a call, which a peer cannot stretch by sending slowly."""

    def expire() -> None:
        with suppress(OSError):
            interrupt()

    end = time.monotonic() + seconds
    timer = threading.Timer(seconds, expire)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if time.monotonic() >= end:
            raise TimeoutError(f"it took longer than {seconds:.3g} seconds")


def within_limit(data: bytes) -> bytes:
    if len(data) > ANSWER_BYTES:
        raise ValueError(f"its answer is longer than {ANSWER_BYTES} bytes")
    return data
