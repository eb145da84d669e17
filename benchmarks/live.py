"""What the benchmarks of a running server share. They start it with the tests' own helpers."""

import asyncio
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from dinah.servers.shared.messages import Request

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support import load
from support.redis import redis_cluster, redis_server
from support.server import serving

__all__ = ["load", "redis_cluster", "redis_server", "serving"]


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="dinah-benchmark-") as folder:
        yield Path(folder)


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


def cpu_seconds(pid: int) -> float:
    """Linux only."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def replies_per_second(port: int, lines: list[str], clients: int, in_flight: int) -> float:
    """Send every line over one AITP/2 connection, keeping a number of them in flight."""
    frames = [
        msgspec.json.encode(Request(n, line, f"client{n % clients}")) + b"\n"
        for n, line in enumerate(lines)
    ]
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(b"AITP/2\n")
    await reader.readline()
    received: list[bytes] = []
    sent = answered = 0
    started = time.perf_counter()
    while answered < len(frames):
        writer.write(b"".join(frames[sent : answered + in_flight]))
        sent = answered + in_flight
        received.append(await asyncio.wait_for(reader.read(1 << 20), 60))
        if not received[-1]:
            raise SystemExit("The server closed the connection.")
        answered += received[-1].count(b"\n")
    seconds = time.perf_counter() - started
    writer.close()
    for answer in b"".join(received).splitlines():
        if "reply" not in msgspec.json.decode(answer):
            raise SystemExit(f"A turn failed: {answer.decode()}")
    return len(frames) / seconds
