import click
import pytest

from dinah.knowledge.errors import DinahError
from dinah.tools.commands.serve import command
from dinah.tools.options.serve_setup import build_settings


def settings(*arguments):
    options = command.make_context("serve", list(arguments)).params
    return build_settings(options.pop("bots"), options)


def test_aitp_stays_on_loopback_until_it_has_a_token():
    assert settings("--host", "0.0.0.0")[0].aitp_host == "127.0.0.1"
    assert settings("--host", "0.0.0.0", "--aitp-token", "t")[0].aitp_host == "0.0.0.0"
    with pytest.raises(DinahError, match="needs a shared token"):
        settings("--aitp-host", "0.0.0.0")


@pytest.mark.parametrize(
    ("flags", "loopback_limited"),
    [
        ((), False),
        (("--rate-limit", "1"), True),
        (("--rate-limit", "1", "--exempt-loopback"), False),
    ],
)
def test_loopback_is_exempt_from_the_rate_limit_unless_one_is_set(flags, loopback_limited):
    for limiter in (each.rate_limiter for each in settings(*flags, "--rate-burst", "1")):
        assert any(limiter.delay("203.0.113.7", False) for _ in range(100))
        assert any(limiter.delay("127.0.0.1", True) for _ in range(100)) == loopback_limited
    assert settings("--rate-limit", "0")[0].rate_limiter is None


@pytest.mark.parametrize(
    "nodes", ["--aitp a:1 --aitp b:2", "--aitp a:1,b:2", "--aitp a:1 b:2", "alice --aitp a:1 b:2"]
)
def test_nodes_can_be_listed_in_several_ways(nodes):
    assert settings("--only", "http", *nodes.split())[1].nodes == ["a:1", "b:2"]


@pytest.mark.parametrize(("text", "seconds"), [("30", 2_592_000), ("1.5H", 5400), ("90s", 90)])
def test_a_period_has_a_unit_or_is_in_days(text, seconds):
    assert settings("--keep-logs", text)[0].keep_logs == seconds


@pytest.mark.parametrize(
    "flags",
    [
        ("--keep-clients", "0"),
        ("--keep-logs", "soon"),
        ("--idle-timeout", "nan"),
        ("--pumps", "0"),
        ("--aitp-token", ""),
        ("--aitp-token", "two words"),
        ("--aitp", "a:1"),
        ("--only", "http", "--aitp", "a:b"),
        ("--tls-key", "key.pem"),
    ],
)
def test_a_senseless_flag_is_refused(flags):
    with pytest.raises((click.BadParameter, DinahError)):
        settings(*flags)
