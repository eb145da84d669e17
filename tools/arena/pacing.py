"""When a message is shown, so that its timing does not give its author away."""

from random import Random
from statistics import fmean

from .contest import Pace
from .results import Kind
from .state import Seat

_REMEMBERED = 200


class Pacer:
    """Nobody's message arrives sooner than it could be thought of and typed.

    People often take longer than that. So a machine is also held for an overrun drawn from those
    that people have had at the same task, which gives both kinds the same spread of delays.
    """

    def __init__(self, pace: Pace, overruns: dict[str, list[float]]) -> None:
        self._pace = pace
        self._overruns = overruns

    def delay(self, author: Kind, task: str, text: str, took: float, random: Random) -> float:
        """Seconds from the start of the author's turn until the message is shown."""
        typing = len(text) / self._pace.characters_per_second * random.uniform(0.8, 1.25)
        least = self._pace.think_seconds * random.lognormvariate(0, 0.5) + typing
        overruns = self._overruns.setdefault(task, [])
        if author == "human":
            overruns.append(round(max(0.0, took - least), 2))
            del overruns[:-_REMEMBERED]
        elif overruns:
            least += random.choice(overruns) * random.uniform(0.9, 1.1)
        return max(took, least)


def levelled(delay: float, witness: Seat, rival: Seat, ratio: float) -> float:
    """A witness's delay, raised until its mean is `ratio` times the rival's. It is recorded.

    A judge compares the two, and one may be wordier or slower all through the game.
    """
    witness.own_delays.append(delay)
    if rival.own_delays:
        # Not from what the rival was held for, or each would slow the other for ever.
        mean = fmean(rival.own_delays) * ratio
        owed = mean * len(witness.own_delays) - witness.total_delay
        delay = max(delay, min(owed, 2 * mean))
    witness.total_delay += delay
    return delay
