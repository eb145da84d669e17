"""The whole chain on ALICE, with knowledge files and logs on, each part against its peer.

aitp    replies a second over AITP, against python-aiml in process
http    requests a second under wrk, against one aiohttp handler that does nothing
redis   the chain on Redis, against the chain on files
memory  what each added pump pair costs
sizing  what a turn and a client cost with a front, two nodes and Redis
"""

import asyncio
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from common import arguments, load_peer, quiet, read_inputs, report
from live import cpu_seconds, load, redis_server, replies_per_second, scratch, serving

from dinah.servers.client import AsyncClient

CLIENTS = 500
CONNECTIONS = 64

BARE_HANDLER = """
import socket, sys, uvloop
from aiohttp import web
async def nothing(request):
    return web.Response(text="ok")
app = web.Application()
app.router.add_get("/chat", nothing)
listener = socket.socket(fileno=int(sys.argv[1]))
web.run_app(app, sock=listener, access_log=None, print=None, loop=uvloop.new_event_loop())
"""
WRK_SCRIPT = """
local requests, last = {}, 0
function init(arguments)
  for path in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("GET", path) end
end
function request()
  last = last % #requests + 1
  return requests[last]
end
function done(summary, latency)
  local e = summary.errors
  print(summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e3,
        latency:percentile(99) / 1e3, e.connect + e.read + e.write + e.status + e.timeout)
end
"""


class WrkRun(NamedTuple):
    rate: float
    p50_ms: float
    p99_ms: float
    errors: float


def over_aitp(server: Any, lines: list[str]) -> float:
    return asyncio.run(replies_per_second(server.aitp_port, lines, CLIENTS, CONNECTIONS))


@contextmanager
def warm_server(lines: list[str], *flags: object) -> Iterator[Any]:
    with scratch() as folder, serving(folder, "alice", *flags) as server:
        over_aitp(server, lines)
        yield server


@contextmanager
def cost_by_role(*servers: Any, **others: int) -> Iterator[None]:
    """Prints the processor time that each kind of process spent on a turn."""

    def spent() -> Counter[str]:
        totals = Counter({name: cpu_seconds(pid) for name, pid in others.items()})
        for process in (each for server in servers for each in server.state().processes):
            totals[process.role] += cpu_seconds(process.pid)
        return totals

    def taken() -> float:
        return sum(server.metric("dinah_turns_total") for server in servers if server.aitp_port)

    before, taken_before = spent(), taken()
    yield
    turns = taken() - taken_before
    costs = {role: seconds / turns * 1e6 for role, seconds in (spent() - before).items()}
    parts = ", ".join(f"{role} {cost:.0f}" for role, cost in costs.items() if cost >= 0.5)
    print(f"  CPU µs a turn: {sum(costs.values()):.0f} ({parts})", flush=True)


def compare(what: str, rounds: int, ours: Callable[[], float], peer: Callable[[], float]) -> None:
    pairs = [(ours(), peer()) for _ in range(rounds)]
    rates = (f"{statistics.median(side):,.0f}" for side in zip(*pairs, strict=True))
    report(what, (one / other for one, other in pairs), " against ".join(rates) + " a second")


def aitp(lines: list[str], options: Any) -> None:
    kernel = load_peer()

    def in_process() -> float:
        with quiet():
            started = time.perf_counter()
            for number, line in enumerate(lines):
                kernel.respond(line, f"client{number % CLIENTS}")
            return len(lines) / (time.perf_counter() - started)

    with warm_server(lines, *options.flags) as server, cost_by_role(server):
        what = "Replies over AITP, to python-aiml's in process"
        compare(what, options.rounds, lambda: over_aitp(server, lines * 2), in_process)


@contextmanager
def bare_handler() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-c", BARE_HANDLER, str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                process.terminate()


def write_wrk_script(folder: Path, lines: list[str]) -> None:
    if not shutil.which("wrk"):
        raise SystemExit("This benchmark needs wrk.")
    queries = (urlencode({"input": text, "client": n % CLIENTS}) for n, text in enumerate(lines))
    (folder / "paths").write_text("".join(f"/chat?{query}\n" for query in queries))
    (folder / "load.lua").write_text(WRK_SCRIPT)


def wrk(url: str, folder: Path, connections: int, seconds: int) -> WrkRun:
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", folder / "load.lua", url]
    output = subprocess.check_output([*command, "--", folder / "paths"], text=True)
    run = WrkRun(*map(float, output.splitlines()[-1].split()))
    if run.errors:
        raise SystemExit(f"{url} failed {run.errors:.0f} requests.")
    return run


def http(lines: list[str], options: Any) -> None:
    with scratch() as folder, warm_server(lines, *options.flags) as server, bare_handler() as bare:
        write_wrk_script(folder, lines)
        for url in (server.url, bare):
            wrk(url, folder, CONNECTIONS, 2)
        for connections in (CONNECTIONS, 1):
            with cost_by_role(server):
                pairs = [
                    [wrk(url, folder, connections, options.seconds) for url in (server.url, bare)]
                    for _ in range(options.rounds)
                ]
                sides = (
                    WrkRun(*map(statistics.median, zip(*runs, strict=True)))
                    for runs in zip(*pairs, strict=True)
                )
                detail = " against ".join(
                    f"{rate:,.0f} a second (p50 {p50:.2f} ms, p99 {p99:.2f} ms)"
                    for rate, p50, p99, _ in sides
                )
                what = f"Requests over HTTP on {connections} connection(s), to a bare handler's"
                report(what, (ours.rate / peer.rate for ours, peer in pairs), detail)


def redis(lines: list[str], options: Any) -> None:
    with (
        scratch() as folder,
        redis_server(folder) as store,
        warm_server(lines, *options.flags) as on_files,
        warm_server(lines, *options.flags, "--store", store.url) as on_redis,
        cost_by_role(on_redis, redis=store.process.pid),
    ):
        compare(
            "Replies over AITP on Redis with its append-only file, to those on files",
            options.rounds,
            lambda: over_aitp(on_redis, lines * 2),
            lambda: over_aitp(on_files, lines * 2),
        )


def memory(lines: list[str], options: Any) -> None:
    totals = {}
    for pumps in (1, 4):
        with warm_server(lines * pumps, "--pumps", pumps) as server:
            totals[pumps] = sum(map(load.memory_of, server.pids())) / 1e6
    print(
        f"Memory (PSS) of the whole server: {totals[1]:.0f} MB with one pump pair; "
        f"each added pair {(totals[4] - totals[1]) / 3:.0f} MB"
    )


def sizing(lines: list[str], options: Any) -> None:
    async def converse(nodes: list[str], clients: int) -> None:
        async with AsyncClient(nodes) as client:
            for start in range(0, 10 * clients, clients):
                turns = enumerate(lines[start : start + clients])
                await asyncio.gather(*(client.ask(text, client=f"c{n}") for n, text in turns))

    def used() -> int:
        return int(store.call("INFO", "memory")["used_memory"])

    with (
        scratch() as folder,
        redis_server(folder) as store,
        load.two_nodes(folder, "alice", store.url) as (front, nodes),
    ):
        clients = min(1000, max(1, len(lines) // 10))
        asyncio.run(converse([node.address for node in nodes], clients))
        sizes = [used()]
        for kind in ("dialog", "client"):
            store.call("DEL", *store.call("KEYS", f"*:{kind}*"))
            sizes.append(used())
        print(
            f"Redis memory: {(sizes[0] - sizes[1]) / clients / 10:.0f} bytes a log line, and "
            f"{(sizes[1] - sizes[2]) / clients:,.0f} for a client that has taken ten turns"
        )
        write_wrk_script(folder, lines)
        wrk(front.url, folder, CONNECTIONS, 5)
        with cost_by_role(front, *nodes, redis=store.process.pid):
            run = wrk(front.url, folder, CONNECTIONS, options.seconds * options.rounds)
            print(f"Through a front and two nodes: {run.rate:,.0f} turns a second")


def main() -> None:
    parts = {part.__name__: part for part in (aitp, http, redis, memory, sizing)}
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="may be repeated")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=int, default=3, help="of each wrk run")
    parser.add_argument("--flags", type=str.split, default=[], help="more flags for dinah serve")
    options = parser.parse_args()
    lines = read_inputs(options.inputs)
    for name in options.only or parts:
        parts[name](lines, options)


if __name__ == "__main__":
    main()
