"""What commit 1b545f4 stored can be forgotten as thoroughly as what is stored today."""

import shutil
from pathlib import Path

from support.admin import Operator
from support.disk import bytes_under
from support.redis import redis_server

TRACES = [b'"ann"', b"plums", b"boat leaks", b'"teacher"', b"define ice", b"define mud"]


def test_the_files_and_a_new_snapshot_hold_nothing_of_them(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("1b545f4"), tmp_path / "copy")
    shutil.rmtree(folder / "data/arena")
    with redis_server(folder, "--dir", folder, "--appendonly", "no") as redis:
        for operator, stored in (
            (Operator(folder / "data"), lambda: bytes_under(folder / "data")),
            (Operator(folder / "nowhere", redis.url), redis.snapshot),
        ):
            others = [each for each in keys(operator) if each not in ("ann", "teacher")]
            assert [trace for trace in TRACES if trace in stored().lower()] == TRACES
            operator("clients", "forget", "ann", "teacher")
            assert [trace for trace in TRACES if trace in stored().lower()] == []
            assert keys(operator) == others
            assert "DEFINE TEA" in operator("learned", "--status", "approved")


def keys(operator):
    return [each["client"] for each in operator.json("clients")["clients"]]
