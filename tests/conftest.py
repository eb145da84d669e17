import signal

import pytest
from hypothesis import settings

import dinah.interpreter  # noqa: F401 - its native modules must be the first to load

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DINAH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
