import pytest

from support.chat import write_namer
from support.server import serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The whole chain, with two workers, serving the bots `namer` and `other`."""
    folder = tmp_path_factory.mktemp("server")
    bots = write_namer(folder), write_namer(folder, "other")
    with serving(folder, *bots, "--workers", 2, "--pumps", 1) as server:
        yield server
