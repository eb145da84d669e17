"""The default limits. A bot changes them under `[limits]` in its `bot.toml`."""

from typing import Annotated

import msgspec

KIB = 1024
Positive = Annotated[int, msgspec.Meta(gt=0)]

# All of a bot's files, unpacked. No bot may raise this for itself; DINAH_BOT_BYTES does.
BOT_BYTES = 512 * KIB * KIB


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    input_bytes: Positive = 8 * KIB
    reply_bytes: Positive = 64 * KIB
    record_bytes: Positive = 256 * KIB
    history_turns: Positive = 20
    recursion_depth: Annotated[int, msgspec.Meta(gt=0, le=1000)] = 200
    # A step is about a microsecond of work. Steps, unlike seconds, are the same in a replay.
    steps: Positive = 200_000
    outside_calls: Positive = 8
    template_depth: Annotated[int, msgspec.Meta(gt=0, le=200)] = 100
