import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.servers.shared.rate_limit import RateLimiter

IP = "203.0.113.7"


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


def test_a_burst_then_the_steady_rate():
    clock = Clock()
    limiter = RateLimiter(2, 3, clock=clock)
    assert [limiter.delay(IP) for _ in range(5)] == [0, 0, 0, 0.5, 0.5]
    clock.now += 0.5
    assert [limiter.delay(IP) for _ in range(2)] == [0, 0.5]
    clock.now += 3600
    assert [limiter.delay(IP) for _ in range(4)] == [0, 0, 0, 0.5]


@pytest.mark.parametrize(("limit_loopback", "delays"), [(False, [0, 0]), (True, [0, 1])])
def test_loopback_is_exempt_unless_set(limit_loopback, delays):
    limiter = RateLimiter(1, 1, limit_loopback=limit_loopback, clock=Clock())
    assert [limiter.delay("127.0.0.1", loopback=True) for _ in range(2)] == delays


def test_one_subscriber_has_one_allowance():
    limiter = RateLimiter(1, 1, clock=Clock())
    addresses = ["2001:db8::1", "2001:db8::2", "2001:db8:0:1::1", IP, f"::ffff:{IP}"]
    assert list(map(limiter.delay, addresses)) == [0, 1, 0, 0, 1]


def test_a_flood_of_addresses_frees_no_heavy_user():
    limiter = RateLimiter(1, 2, addresses=8, clock=Clock())
    assert [limiter.delay(IP) for _ in range(2)] == [0, 0]
    assert not any(limiter.delay(f"198.51.100.{n}") for n in range(250))
    assert limiter.delay(IP) == 1


@given(st.lists(st.floats(0, 2), max_size=60))
def test_no_timing_beats_the_limit(gaps):
    clock = Clock()
    limiter = RateLimiter(1, 3, addresses=8, clock=clock)
    allowed = 0
    for gap in gaps:
        clock.now += gap
        allowed += not limiter.delay(IP)
    assert min(3, len(gaps)) <= allowed <= 3 + sum(gaps) + 1e-3


def test_forked_processes_share_the_allowance_exactly():
    script = f"""
import os
from dinah.servers.shared.rate_limit import RateLimiter
limiter = RateLimiter(1, 5000, clock=lambda: 1.0)
os.fork(), os.fork()
os.write(1, b"%d " % sum(not limiter.delay({IP!r}) for _ in range(4000)))
"""
    counts = subprocess.check_output([sys.executable, "-P", "-c", script], timeout=120).split()
    assert (len(counts), sum(map(int, counts))) == (4, 5000)
