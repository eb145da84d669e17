"""A real Redis on a free port, alone or as a cluster of three."""

import contextlib
import subprocess

import redis

from support.front import wait_for
from support.programs import require_program
from support.server import free_port

DURABLE = ("--appendfsync", "always")


class RedisServer:
    """It logs its writes. With the flags in DURABLE, all of them survive `kill`."""

    def __init__(self, folder, *flags):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        home = folder / f"redis-{self.port}"
        home.mkdir(parents=True)
        self._command = [require_program("redis-server", "valkey-server"), "--bind", "127.0.0.1"]
        self._command += ["--port", self.port, "--dir", home, "--save", "", "--appendonly", "yes"]
        self._command += flags
        self.start()

    def start(self):
        self.process = subprocess.Popen(list(map(str, self._command)), stdout=subprocess.DEVNULL)

        def answers():
            with contextlib.suppress(redis.ConnectionError):
                return self.call("PING")

        wait_for(answers)

    def call(self, *command):
        with redis.Redis("127.0.0.1", self.port, protocol=2) as client:
            return client.execute_command(*command)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()


redis_server = RedisServer


@contextlib.contextmanager
def redis_cluster(folder, *flags):
    """Gives its three servers."""
    with contextlib.ExitStack() as stack:
        buses = [free_port() for _ in range(3)]
        nodes = [
            stack.enter_context(
                RedisServer(folder, "--cluster-enabled", "yes", "--cluster-port", bus, *flags)
            )
            for bus in buses
        ]
        for number, node in enumerate(nodes):
            node.call("CLUSTER", "ADDSLOTS", *range(16384 * number // 3, 16384 * (number + 1) // 3))
            node.call("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, buses[0])
        wait_for(lambda: all(b"cluster_state:ok" in node.call("CLUSTER", "INFO") for node in nodes))
        yield nodes
