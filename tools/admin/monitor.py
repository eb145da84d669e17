"""What `status --watch` knows of a server, brought up to date at each poll."""

import os
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from ...knowledge.errors import DinahError
from ...logs.dialog import DAY_SECONDS
from ...servers.admin.data import Admin
from ...servers.client import Client
from ...servers.shared.state_file import ServerState, running_servers
from .conversations import identity
from .traffic import WINDOW_SECONDS, Traffic

_PATIENCE_SECONDS = 1.5


@dataclass
class Usage:
    # Of one core, since the poll before.
    cpu: float
    memory_bytes: int


class Monitor:
    def __init__(self, data: Path, admin: Admin) -> None:
        self.data = data
        self.servers: list[ServerState] = []
        # By process id. Empty where there is no /proc.
        self.usage: dict[int, Usage] = {}
        # Each metric, summed over its labels.
        self.metrics: Counter[str] = Counter()
        self.problems: list[str] = []
        self._cpu_times: dict[int, tuple[float, float]] = {}
        self._follower = admin.follow()
        self.traffic = _recent_traffic(admin)
        self._recalled = set(map(identity, self.traffic.latest))

    def poll(self) -> None:
        self.servers = running_servers(self.data)
        self.problems = []
        self._measure([each.pid for server in self.servers for each in server.processes])
        try:
            self._read_metrics()
        except DinahError as error:
            self.problems.append(f"The server does not answer: {error}")
        try:
            turns = [turn for turn in self._follower if identity(turn) not in self._recalled]
        except DinahError as error:
            self.problems.append(f"The dialog log cannot be read: {error}")
            turns = []
        self.traffic.add(turns, time.time())

    def _read_metrics(self) -> None:
        self.metrics = Counter()
        if self.servers and self.servers[0].ready and self.servers[0].socket:
            with Client(f"unix:{self.servers[0].socket}", timeout=_PATIENCE_SECONDS) as client:
                text = client.call("metrics")
            for family in text_string_to_metric_families(text):
                for sample in family.samples:
                    self.metrics[sample.name] += round(sample.value)

    def _measure(self, pids: list[int]) -> None:
        before, self._cpu_times, self.usage = self._cpu_times, {}, {}
        for pid in pids:
            with suppress(OSError):
                now, used = self._cpu_times[pid] = time.monotonic(), _cpu_seconds(pid)
                then, used_then = before.get(pid, (now - 1, used))
                self.usage[pid] = Usage((used - used_then) / (now - then), _memory_bytes(pid))


def _recent_traffic(admin: Admin) -> Traffic:
    """Today's log so far, unless it is too long to read in a moment."""
    now, traffic = time.time(), Traffic()
    for turn in admin.dialog(min(now - now % DAY_SECONDS, now - WINDOW_SECONDS)):
        if time.time() > now + _PATIENCE_SECONDS:
            return Traffic()
        if turn.time < now - WINDOW_SECONDS:
            traffic.latest.append(turn)
        elif turn.time <= now:
            traffic.add([turn], now)
    return traffic


def _cpu_seconds(pid: int) -> float:
    # The fields after the program's name, which may itself hold spaces.
    fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _memory_bytes(pid: int) -> int:
    """A page that several processes share is divided among them, so these figures add up."""
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("Pss:"))
