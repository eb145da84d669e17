import pytest

from connect.driving import BOT
from support.bots import write_bot
from support.server import serving


@pytest.fixture(scope="session")
def dinah(tmp_path_factory):
    folder = tmp_path_factory.mktemp("connect")
    with serving(folder, write_bot(folder / "shop", BOT), "--only", "aitp", "--pumps", 1) as server:
        yield server
