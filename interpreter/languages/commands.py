"""The guard on commands that templates run: listed ones only, no shell, and text stays text."""

import re
import shlex
from collections.abc import Iterable

from ..markup.rendering import plain
from ..turn import Turn

_SLOT = re.compile("\0(\\d+)\0")
_OPTION = re.compile(r"-(?![\d.]+$)")


def run_command(turn: Turn, pieces: Iterable[tuple[str, bool]]) -> str:
    """Run a command line given as pieces of text, each with whether the author wrote it.

    Only the author's pieces are split into arguments. A computed piece, which may be a client's
    words, stays inside one argument and cannot make it an option.
    """
    computed: list[str] = []
    line = ""
    for text, is_authored in pieces:
        line += text if is_authored else f"\0{len(computed)}\0"
        if not is_authored:
            computed.append(plain(text))
    turn.spend(20 + len(line))
    try:
        shapes = shlex.split(line)
    except ValueError as error:
        turn.note(f"command refused: {error}")
        return ""
    words = [_SLOT.sub(lambda slot: computed[int(slot[1])], shape) for shape in shapes]
    if any(
        _OPTION.match(word) and shape[0] != "-" for word, shape in zip(words, shapes, strict=True)
    ):
        turn.note(f"command {words[0]!r:.80} refused: computed text would be read as an option")
        return ""
    return (turn.ask("command", words[0], tuple(words[1:])) or "") if words else ""
