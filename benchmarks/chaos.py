"""A server under faults and abuse. It ends with a non-zero status if a promise is broken.

kills     200 kills of random children, under load from 100 clients
reloads   20 reloads under load
hog       1,000 idle connections and the worst input allowed, beside ordinary clients
clients   memory from 20,000 to 200,000 distinct clients
nodes     two nodes on Redis, then on a cluster, with one node killed under load
"""

import asyncio
import itertools
import socket
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import aiohttp
from common import arguments, read_inputs
from live import load, percentile, redis_cluster, redis_server, scratch, serving

from dinah.interpreter import Bot
from dinah.knowledge.sources.settings import Limits
from dinah.servers.admin.data import Admin
from dinah.servers.client import AitpError, AsyncClient
from dinah.servers.supervisor.listeners import allow_many_files


def audited(crowd: Any, data: Path, store: str | None = None) -> list[str]:
    with Admin(data, store) as admin:
        faults: list[str] = crowd.audit(admin)
    print(
        f"  {crowd.steps.total():,} turns answered, {len(faults)} lost, doubled or misdelivered; "
        f"retries: {dict(crowd.retries) or 'none'}"
    )
    return faults


async def kills(folder: Path, lines: list[str]) -> list[str]:
    with serving(folder, load.write_chain_bot(folder / "bot"), "--workers", 2) as server:
        async with load.Crowd(100, server.url, server.address) as crowd:
            outages = await load.kill_children(server, crowd, 200)
        print(
            f"{len(outages)} kills. From a kill until all 100 clients were answered again: "
            f"median {statistics.median(outages):.2f} s, longest {max(outages):.2f} s"
        )
        slow = [f"an outage of {seconds:.2f} s" for seconds in outages if seconds > 2]
        return audited(crowd, server.data) + slow


async def reloads(folder: Path, lines: list[str]) -> list[str]:
    bot = load.write_chain_bot(folder / "bot")
    with serving(folder, bot) as server:
        async with load.Crowd(100, server.url, server.address) as crowd:
            missed = await load.reload_repeatedly(server, bot, 20)
        print(f"20 reloads, {len(missed)} of them not served at once")
        return [*audited(crowd, server.data), *missed, *crowd.retries]


def worst_input(lines: list[str]) -> tuple[str, float]:
    """The costliest of several kinds of longest input, and its seconds in process."""
    bot, costs = Bot.load("alice"), {}
    seeds = ["a. ", "a ", "I'm ", "you said ", "do you know what ", "好", "é. ", "very ", "yes. "]
    for seed in (*seeds, " ".join(lines), ". ".join(lines)):
        size = Limits().input_bytes
        text = (seed * (1 + size // len(seed))).encode()[:size].decode(errors="ignore")
        started = time.process_time()
        bot.respond(text, client=str(len(costs)))
        costs[text] = time.process_time() - started
    return max(costs.items(), key=lambda item: item[1])


async def latencies(url: str, lines: list[str], seconds: float) -> list[float]:
    """Of 20 HTTP clients that each take 20 turns a second."""
    taken: list[float] = []
    texts, end = itertools.cycle(lines), time.monotonic() + seconds

    async def talk(number: int) -> None:
        await asyncio.sleep(number / 400)
        while (started := time.monotonic()) < end:
            fields = {"input": next(texts), "client": f"c{number}"}
            async with session.post(f"{url}/chat", json=fields) as response:
                await response.read()
            taken.append(time.monotonic() - started)
            await asyncio.sleep(0.05)

    async with aiohttp.ClientSession(raise_for_status=True) as session:
        await asyncio.gather(*map(talk, range(20)))
    return taken


async def hog(folder: Path, lines: list[str]) -> list[str]:
    text, cost = worst_input(lines)
    answered = 0

    async def grind(client: AsyncClient) -> None:
        nonlocal answered
        while True:
            try:
                await client.ask(text, client="hog")
                answered += 1
            except AitpError:
                await asyncio.sleep(0.05)

    allow_many_files()
    with serving(folder, "alice", "--pumps", 1) as server, ExitStack() as idle:
        alone = await latencies(server.url, lines, 5)
        for port in [server.http_port, server.aitp_port] * 500:
            idle.enter_context(socket.create_connection(("127.0.0.1", port)))
        async with AsyncClient(server.address) as client:
            grinders = [asyncio.create_task(grind(client)) for _ in range(64)]
            beside = await latencies(server.url, lines, 15)
            for grinder in grinders:
                grinder.cancel()
    print(
        f"One pump, 1,000 idle connections, and a client with 64 inputs in flight that cost "
        f"{cost * 1e3:.0f} ms each ({text[:12]!r}...), of which {answered} were answered"
    )
    for name, taken in (("without them", alone), ("with them", beside)):
        p50, p99 = (percentile(taken, share) * 1e3 for share in (0.5, 0.99))
        print(f"  The others {name}: {len(taken):,} turns, p50 {p50:.1f} ms, p99 {p99:.1f} ms")
    return [] if answered else ["the costly client was never answered"]


async def clients(folder: Path, lines: list[str]) -> list[str]:
    sizes = {}
    with serving(folder, load.write_chain_bot(folder / "bot")) as server:
        for start, end in itertools.pairwise((0, 20_000, 100_000, 200_000)):
            await load.meet_clients(server, range(start, end))
            sizes[end] = sum(map(load.memory_of, server.pids())) / 1e6
    print("Memory (PSS):", ", ".join(f"{mb:.1f} MB at {n:,} clients" for n, mb in sizes.items()))
    return ["memory grew by over a tenth"] if sizes[200_000] > 1.1 * sizes[20_000] else []


async def nodes(folder: Path, lines: list[str]) -> list[str]:
    faults = []
    bot = load.write_chain_bot(folder / "bot")
    with redis_server(folder) as single, redis_cluster(folder) as cluster:
        for name, store in (("Redis", single.url), ("a cluster", cluster[0].url)):
            with load.two_nodes(folder / name, bot, store) as (front, both):
                async with load.Crowd(100, front.url) as crowd:
                    for victim in both * 3:
                        await asyncio.sleep(2)
                        victim.kill()
                        await crowd.progress()
                        await asyncio.to_thread(victim.start)
            print(f"Two nodes on {name}, killed in turn 6 times")
            faults += audited(crowd, folder, store)
    return faults


def main() -> None:
    parts = {part.__name__: part for part in (kills, reloads, hog, clients, nodes)}
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="may be repeated")
    options = parser.parse_args()
    faults = []
    for name in options.only or parts:
        with scratch() as folder:
            faults += asyncio.run(parts[name](folder, read_inputs(options.inputs)))
    if faults:
        sys.exit("\n".join(["Broken promises:", *faults[:20]]))


if __name__ == "__main__":
    main()
