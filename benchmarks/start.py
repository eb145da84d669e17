"""From process start to first reply on ALICE, and memory: Dinah beside python-aiml."""

import tempfile

import common
from fresh_process import measure


def main() -> None:
    parser = common.arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    lines = common.read_inputs(options.inputs)
    rounds = []
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as cache:
            peer = measure("python-aiml", lines, cache)
            cold = measure("alice", lines, cache)
            warm = measure("alice", lines, cache)
        rounds.append((peer, cold, warm))
    peer, cold, warm = rounds[-1]
    for name, side, shown in (("cold", 1, cold), ("warm", 2, warm)):
        common.report(
            f"Start with a {name} cache, times faster than python-aiml",
            (taken[0].start_seconds / taken[side].start_seconds for taken in rounds),
            f"{shown.start_seconds:.2f} s against {peer.start_seconds:.2f} s",
        )
        common.report(
            f"Peak memory with a {name} cache, as a share of python-aiml's",
            (taken[side].peak_megabytes / taken[0].peak_megabytes for taken in rounds),
            f"{shown.peak_megabytes:.0f} MB against {peer.peak_megabytes:.0f} MB",
        )


if __name__ == "__main__":
    main()
