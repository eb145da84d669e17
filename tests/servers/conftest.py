import pytest

from support.ledger import write_ledger
from support.server import serving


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
