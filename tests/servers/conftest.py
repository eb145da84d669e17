import itertools

import pytest

from support.ledger import write_ledger
from support.redis import redis_cluster, redis_server
from support.server import serving

_prefixes = itertools.count()


@pytest.fixture
def ledger(tmp_path):
    return write_ledger(tmp_path / "ledger")


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    """For tests that leave the processes alone. Each uses clients of its own."""
    folder = tmp_path_factory.mktemp("server")
    other = write_ledger(folder / "other", {"VERSION": "the other bot"})
    with serving(folder, write_ledger(folder / "ledger"), other) as server:
        yield server


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with redis_server(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with redis_cluster(tmp_path_factory.mktemp("cluster")) as servers:
        yield servers[0]


@pytest.fixture(params=["files", "redis", "cluster"])
def store(request):
    """The URL of an empty store, or None for files."""
    if request.param == "files":
        return None
    return f"{request.getfixturevalue(request.param).url}?prefix=t{next(_prefixes)}"
