"""The screen of `status --watch`. Every cell is a Text, so nothing is ever read as markup."""

import math
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from ...logs.record import DialogRecord, shown_input
from ...servers.shared.state_file import ServerState
from ..options.common import printable
from .monitor import Monitor
from .text import TIME, local_time, number_of, serving_for
from .traffic import Traffic

_BARS = " ▁▂▃▄▅▆▇█"
_LABEL_WIDTH = 13
_WIDEST_CLIENT = 24
_SIZE_IN_A_PIPE = 120, 30


def watch(monitor: Monitor, interval: float) -> None:
    """Until q or Ctrl-C. Into a pipe or a file, it prints one picture after another."""
    console = Console()
    # Unwinds, so that the terminal is put back as it was.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with suppress(KeyboardInterrupt):
        while not sys.stdout.isatty() or console.is_dumb_terminal:
            monitor.poll()
            lines = draw(monitor, *_SIZE_IN_A_PIPE)
            print(*(line.plain.rstrip() for line in lines), "", sep="\n", flush=True)
            time.sleep(interval)
        with (
            _keyboard() as key_within,
            Live(None, console=console, screen=True, auto_refresh=False) as live,
        ):
            while True:
                monitor.poll()
                live.update(Group(*draw(monitor, *console.size, hint="q quits")), refresh=True)
                if b"q" in key_within(interval).lower():
                    return


@contextmanager
def _keyboard() -> Iterator[Callable[[float], bytes]]:
    """Gives a function that waits some seconds for a key."""
    if not sys.stdin.isatty() or os.name != "posix":

        def no_key(seconds: float) -> bytes:
            time.sleep(seconds)
            return b""

        yield no_key
        return
    import termios
    import tty

    def key_within(seconds: float) -> bytes:
        if not select.select([sys.stdin], [], [], seconds)[0]:
            return b""
        # Nothing to read means that the terminal has gone.
        return os.read(sys.stdin.fileno(), 1024) or b"q"

    modes = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield key_within
    finally:
        with suppress(termios.error):
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, modes)


def draw(monitor: Monitor, width: int, height: int, hint: str = "") -> list[Text]:
    clock = Text(f"  {local_time(time.time(), TIME)}  {hint}".rstrip(), "dim")
    lines = [_fitted(_headline(monitor), width - clock.cell_len) + clock]
    lines += _addresses(monitor.servers)
    lines += [_text(problem, "red") for problem in monitor.problems]
    lines += [Text(), *_traffic(monitor, width), Text()]
    if monitor.servers:
        lines += [*_processes(monitor), Text()]
    lines += _exchanges(list(monitor.traffic.latest), width, height - len(lines))
    return [_fitted(line, width) for line in lines[:height]]


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _fitted(text: Text, width: int) -> Text:
    text.truncate(max(1, width), overflow="ellipsis", pad=True)
    text.no_wrap = True
    return text


def _row(label: str, value: str, style: str = "") -> Text:
    return Text.assemble((f"{label:{_LABEL_WIDTH}}", "dim"), _text(value, style))


def _headline(monitor: Monitor) -> Text:
    if not monitor.servers:
        return Text.assemble(_text(f"No server is running on {monitor.data}", "bold red"))
    return Text.assemble(_text(serving_for(monitor.servers[0]), "bold"))


def _addresses(servers: list[ServerState]) -> Iterator[Text]:
    for server in servers:
        named = {"HTTP": server.http, "AITP": server.aitp, "Store": server.store}
        yield _text("   ".join(f"{name} {value}" for name, value in named.items() if value))
        if server.reload and server.reload.error:
            yield _text(f"The last reload failed: {server.reload.error}", "red")


def _traffic(monitor: Monitor, width: int) -> Iterator[Text]:
    traffic = monitor.traffic
    rate = f"{traffic.rate():,.1f} turns/s"
    yield _row("Rate", f"{rate:18}") + Text.assemble(
        (_sparkline(traffic, width - _LABEL_WIDTH - 18), "green")
    )
    minute = number_of(turns := traffic.turns(), "turn")
    share = f", {traffic.fallbacks() / turns:.0%} fallbacks" if turns else ""
    yield _row("Last minute", minute + share)
    figures = zip(
        ("median", "p95", "p99", "max"), traffic.percentiles(0.5, 0.95, 0.99, 1), strict=False
    )
    yield _row("Latency", ", ".join(f"{name} {value:g} ms" for name, value in figures) or "-")
    if metrics := monitor.metrics:
        counts = (
            number_of(metrics["dinah_turns_total"], "turn"),
            number_of(metrics["dinah_aitp_errors_total"], "error"),
            number_of(sum(server.restarts for server in monitor.servers), "restart"),
        )
        waiting = metrics["dinah_queued_turns"]
        yield _row("Since start", f"{', '.join(counts)}; {waiting:,} waiting now")


def _sparkline(traffic: Traffic, width: int) -> str:
    counts = traffic.counts()[-max(1, width) :]
    scale = (len(_BARS) - 1) / max(1, *counts)
    return "".join(_BARS[min(len(_BARS) - 1, math.ceil(count * scale))] for count in counts)


def _processes(monitor: Monitor) -> Iterator[Text]:
    yield Text(f"{'Processes':{_LABEL_WIDTH}}{'CPU':>5}  {'Memory':>9}  Ids", "dim")
    processes = [each for server in monitor.servers for each in server.processes]
    for role in dict.fromkeys(each.role for each in processes):
        pids = [each.pid for each in processes if each.role == role]
        usage = [monitor.usage[pid] for pid in pids if pid in monitor.usage]
        cpu = f"{sum(each.cpu for each in usage):.0%}" if usage else "-"
        memory = f"{sum(each.memory_bytes for each in usage) / 2**20:,.0f} MiB" if usage else "-"
        yield _text(f"{role:{_LABEL_WIDTH}}{cpu:>5}  {memory:>9}  {' '.join(map(str, pids))}")


def _exchanges(turns: list[DialogRecord], width: int, height: int) -> Iterator[Text]:
    """Newest first. A question mark stands before a fallback."""
    shown = turns[::-1][: max(0, height - 1)]
    if not shown:
        yield Text("No exchanges yet", "dim")
        return
    client_width = min(_WIDEST_CLIENT, width // 5, max(6, *(len(turn.client) for turn in shown)))
    input_width = (width - client_width - 14) * 2 // 5

    def row(clock: str, client: str, said: Text, reply: Text) -> Text:
        who = _fitted(_text(client), client_width)
        return Text.assemble((f"{clock:8}  ", "dim"), who, "  ", _fitted(said, input_width), reply)

    heading = row("Latest", "Client", Text("Input"), Text("    Reply"))
    heading.stylize("dim")
    yield heading
    for turn in shown:
        # Cut first, since either may be many kilobytes long.
        said, reply = shown_input(turn.input, turn.event)[:width], turn.reply[:width]
        answer = _text(f"  ? {reply}", "yellow") if turn.fallback else _text(f"    {reply}")
        yield row(local_time(turn.time, TIME), turn.client, _text(said, "cyan"), answer)
