import pytest

from dinah.logs.formats import LogOptions, LogSource, read_log


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        read.source = LogSource(str(path), LogOptions(**options))
        return list(read_log(read.source))

    return read
