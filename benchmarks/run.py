"""Every speed benchmark, one after another. Run it on a quiet machine; it takes five minutes."""

import re
import subprocess
import sys
from html import escape
from pathlib import Path

import common

BENCHMARKS = {
    "replies": [],
    "start": [],
    "chain": ["--only", "aitp", "--only", "http", "--only", "redis", "--only", "memory"],
    "scale": [],
    "replay": [],
    "classic": [],
    "chatl_topics": [],
}
RATIO = re.compile(r"(.*): ([\d.]+)x \(")
# The results that the chart shows, by how their line starts.
CHARTED = {
    "Replies per CPU second, just loaded": "Replies, just loaded",
    "Replies per CPU second, lines never": "Replies, lines never seen",
    "Replies per CPU second, rules already": "Replies, rules in memory",
    "Replies over AITP, to python-aiml": "Replies over AITP, stored and logged",
    "Start with a cold cache": "Start, cold cache",
    "Start with a warm cache": "Start, warm cache",
}
LABELS, BARS, ROW = 260, 340, 28


def run(name: str, arguments: list[str]) -> dict[str, float]:
    command = [sys.executable, "-u", Path(__file__).with_name(f"{name}.py"), *arguments]
    ratios = {}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            if found := RATIO.match(line):
                ratios[found[1]] = float(found[2])
    if process.returncode:
        raise SystemExit(f"The benchmark {name} failed.")
    return ratios


def chart(ratios: dict[str, float]) -> str:
    bars = [("python-aiml", 1.0, "#8a8578")] + [
        (label, ratio, "#106b60")
        for start, label in CHARTED.items()
        for name, ratio in ratios.items()
        if name.startswith(start)
    ]
    scale = BARS / max(ratio for _, ratio, _ in bars)
    shapes = [
        '<text x="12" y="22" font-weight="bold">Times as fast as python-aiml, on ALICE</text>'
    ]
    for row, (label, ratio, color) in enumerate(bars, 1):
        top, width = row * ROW + 8, ratio * scale
        shapes += [
            f'<text x="{LABELS - 8}" y="{top + 14}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{LABELS}" y="{top}" width="{width:.0f}" height="18" fill="{color}"/>',
            f'<text x="{LABELS + width + 6:.0f}" y="{top + 14}">{ratio:.1f}</text>',
        ]
    size = f'width="{LABELS + BARS + 50}" height="{(len(bars) + 1) * ROW + 12}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join(
        [opening, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"]
    )


def main() -> None:
    parser = common.arguments(__doc__)
    parser.add_argument("--only", choices=BENCHMARKS, action="append", help="may be repeated")
    parser.add_argument("--chart", type=Path, help="draw the results into this SVG file")
    options = parser.parse_args()
    inputs = ["--inputs", str(options.inputs)] if options.inputs else []
    ratios: dict[str, float] = {}
    for name in options.only or BENCHMARKS:
        print(f"\n== {name}", flush=True)
        ratios |= run(name, [*inputs, *BENCHMARKS[name]])
    if options.chart:
        options.chart.write_text(chart(ratios))


if __name__ == "__main__":
    main()
