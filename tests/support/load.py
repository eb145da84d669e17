"""Load with faults in it. The tests run these briefly, and the benchmarks at length."""

import asyncio
import contextlib
import os
import random
import signal
import time
from collections import Counter, defaultdict
from pathlib import Path

import aiohttp

from dinah.servers.client import AitpError, AsyncClient
from dinah.servers.pump.jobs import pair_of
from support.ledger import write_ledger
from support.server import serving

# Each reply names the step before it, so a turn that is lost, doubled or misdelivered shows.
CHAIN_RULES = {"STEP *": '<get name="seen"/> <set name="seen"><star/></set>'}


def write_chain_bot(folder, version="first"):
    return write_ledger(folder, CHAIN_RULES | {"VERSION": version})


class Crowd:
    """Clients that each take one step after another, retrying a step until it is answered.

    Half come through HTTP, if there is a `url`, and the rest through AITP, if there are `nodes`.
    """

    def __init__(self, clients, url=None, nodes=None):
        self._clients, self._url, self._nodes = clients, url, nodes
        self.steps = Counter()
        self.retries = Counter()
        self.wrong = []
        self._stopping = False

    async def __aenter__(self):
        self._http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        self._aitp = self._nodes and AsyncClient(self._nodes)
        self._tasks = [asyncio.create_task(self._walk(n)) for n in range(self._clients)]
        await self.progress()
        return self

    async def __aexit__(self, *exception):
        self._stopping = True
        try:
            await asyncio.wait_for(asyncio.gather(*self._tasks), 60)
        finally:
            await self._http.close()
            if self._aitp:
                await self._aitp.close()

    async def progress(self):
        """Wait until every client has had an answer to a step that it began after now."""
        before = self.steps.copy()
        async with asyncio.timeout(60):
            while sum(n >= before[key] + 2 for key, n in self.steps.items()) < self._clients:
                await asyncio.sleep(0.005)

    async def _walk(self, number):
        by_http = self._url and (number % 2 or not self._nodes)
        name, previous = f"c{number}", "start"
        key = f"{name}@127.0.0.1" if by_http else name
        while not self._stopping:
            word = f"{name}s{self.steps[key]}"
            while (reply := await self._try(by_http, name, word)) is None:
                await asyncio.sleep(0.02)
            if reply != f"{previous} {word}":
                self.wrong.append((key, word, reply))
            self.steps[key] += 1
            previous = word

    async def _try(self, by_http, name, word):
        try:
            if not by_http:
                return (await self._aitp.ask(f"step {word}", client=name, request=word)).reply
            fields = {"input": f"step {word}", "client": name, "request": word}
            async with self._http.post(f"{self._url}/chat", json=fields) as response:
                answer = await response.json()
            if response.status == 200:
                return answer["reply"]
            assert response.status == 503 and "Retry-After" in response.headers, answer
            self.retries[answer["error"]["code"]] += 1
        except AitpError as error:
            assert error.retryable, error
            self.retries[error.code] += 1
        except aiohttp.ClientError:
            self.retries["connection lost"] += 1
        return None

    def audit(self, admin):
        """Every difference between what the clients were told and what is stored."""
        faults = [f"{key} said {word} and got {reply!r}" for key, word, reply in self.wrong]
        stored = {each.client: each.record.turns for each in admin.clients()}
        logged = defaultdict(list)
        for line in admin.dialog():
            logged[line.client].append(line.turn)
        for key, steps in self.steps.items():
            if stored.get(key) != steps:
                faults.append(f"{key} took {steps} turns, and its record has {stored.get(key)}")
            if logged[key] != list(range(1, steps + 1)):
                faults.append(f"{key} took {steps} turns, and the log has {len(logged[key])}")
        return faults


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


async def kill_children(server, crowd, kills, seed=1):
    """Gives the seconds from each kill until it is replaced and every client has been answered."""
    chance, count, outages = random.Random(seed), len(server.pids()), []
    for _ in range(kills):
        victim = chance.choice(server.pids()[1:])
        started = time.monotonic()
        with contextlib.suppress(ProcessLookupError):
            os.kill(victim, signal.SIGKILL)
        await until(
            lambda victim=victim: victim not in (pids := server.pids()) and len(pids) == count
        )
        await crowd.progress()
        outages.append(time.monotonic() - started)
    return outages


async def reload_repeatedly(server, bot, reloads):
    """Gives the versions that some pump did not serve straight after their reload."""
    missed = []
    pairs = len(server.pids("interpreter"))
    askers = {pair_of(f"asker{n}", pairs): f"asker{n}" for n in range(100)}.values()
    for number in range(reloads):
        write_chain_bot(bot, version := f"version {number}")
        done = await asyncio.to_thread(server.run, "reload")
        assert done.returncode == 0, done.stderr
        if any(server.ask("version", asker) != version for asker in askers):
            missed.append(version)
    return missed


def node(folder, bot, store, *flags):
    return serving(folder, bot, "--only", "aitp", "--store", store, *flags)


@contextlib.contextmanager
def two_nodes(folder, bot, store):
    """Gives a front, and the two AITP servers behind it."""
    with node(folder / "a", bot, store) as a, node(folder / "b", bot, store) as b:
        flags = ("--only", "http", "--aitp", a.address, "--aitp", b.address)
        with serving(folder / "front", *flags) as front:
            yield front, [a, b]


async def meet_clients(server, numbers):
    """One turn from each of many new clients."""
    async with AsyncClient(server.address) as client:
        for start in range(0, len(numbers), 500):
            batch = numbers[start : start + 500]
            await asyncio.gather(*(client.ask(f"call me n{n}", client=f"c{n}") for n in batch))


def memory_of(pid, field="Pss"):
    """In bytes. Pss shares each page among the processes that have it. Linux only."""
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(f"{field}:"))
