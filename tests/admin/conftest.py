import time

import pytest

from support.admin import Operator
from support.ledger import write_ledger
from support.redis import redis_server
from support.server import serving


@pytest.fixture
def offline(tmp_path):
    (tmp_path / "data").mkdir()
    return Operator(tmp_path / "data")


@pytest.fixture(params=["files", "redis"])
def operator(request, tmp_path):
    if request.param == "files":
        yield Operator(tmp_path / "data")
    else:
        with redis_server(tmp_path) as redis:
            yield Operator(tmp_path / "data", redis.url)


@pytest.fixture
def server(tmp_path, operator):
    bots = [write_ledger(tmp_path / name) for name in ("ledger", "second")]
    with serving(tmp_path, *bots, "--pumps", 3, "--workers", 1, *operator.store_flags) as server:
        yield server


@pytest.fixture
def two_hours_east():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EET-2")
        time.tzset()
        yield
    time.tzset()
