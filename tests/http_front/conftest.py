import pytest

from support.chat import write_namer
from support.server import serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The whole chain, with two workers, serving the bots `namer` and `other`.

    A visitor at 127.0.0.99 is a trusted proxy.
    """
    folder = tmp_path_factory.mktemp("server")
    bots = write_namer(folder), write_namer(folder, "other")
    proxies = "--trusted-proxy", "127.0.0.99", "--trusted-proxy", "10.0.0.0/8"
    with serving(folder, *bots, "--workers", 2, "--pumps", 1, *proxies) as server:
        yield server
