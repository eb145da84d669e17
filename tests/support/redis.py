"""A real Redis on a free port, alone, in a cluster of three, or with a replica and a Sentinel."""

import contextlib
import select
import socket
import socketserver
import subprocess
import threading
from pathlib import Path

import redis

from support.front import wait_for
from support.programs import require_program
from support.server import free_port

DURABLE = ("--appendfsync", "always")


class RedisServer:
    """It logs its writes. With the flags in DURABLE, all of them survive `kill`."""

    def __init__(self, folder, *flags, config=None):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        home = folder / f"redis-{self.port}"
        home.mkdir(parents=True)
        self._command = [require_program("redis-server", "valkey-server")]
        if config:
            (home / "conf").write_text(config)
            self._command.append(home / "conf")
        self._command += ["--bind", "127.0.0.1", "--port", self.port, "--dir", home]
        self._command += ["--save", "", "--appendonly", "yes"]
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

    def snapshot(self):
        """The bytes of a new one, uncompressed so that they can be searched."""
        self.call("CONFIG", "SET", "rdbcompression", "no")
        self.call("SAVE")
        return (Path(self.call("CONFIG GET", "dir")["dir"]) / "dump.rdb").read_bytes()

    def follow(self, primary):
        self.call("REPLICAOF", "127.0.0.1", primary.port)
        wait_for(lambda: self.call("INFO").get("master_link_status") == "up")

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


@contextlib.contextmanager
def replicated(folder):
    """Gives a primary and its replica."""
    flags = "--repl-diskless-sync-delay", 0
    with RedisServer(folder, *flags) as primary, RedisServer(folder, *flags) as replica:
        replica.follow(primary)
        yield primary, replica


def sentinel(folder, primary, name):
    config = f"sentinel monitor {name} 127.0.0.1 {primary.port} 1\n"
    return RedisServer(folder, "--sentinel", config=config)


class OneAddress(socketserver.ThreadingTCPServer):
    """Like a name in DNS: new connections go to `target`, and old ones stay where they are."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), None)
        self.target = target
        self.url = f"redis://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def finish_request(self, near, address):
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self.target.port)) as far,
        ):
            while True:
                for source in select.select([near, far], [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    (far if source is near else near).sendall(data)

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
