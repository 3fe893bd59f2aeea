"""For tests that strain a daemon: clients that repeat or misbehave, and what the daemon holds."""
import copy
import functools
import re
import socket
import struct
import threading
from contextlib import closing, contextmanager
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import MUSTER

MIB = 1 << 20


@functools.cache
def sanitized():
    """A sanitizer's own memory would swamp any figure or cap."""
    return re.search(rb"__[at]san_init", Path(MUSTER).read_bytes()) is not None


def memory(daemon, field="VmHWM"):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) * 1024


def bytes_written(process):
    counts = dict(line.split(": ") for line in
                  Path(f"/proc/{process.pid}/io").read_text().splitlines())
    return int(counts["write_bytes"])


def log_size(daemon):
    return Path(f"{daemon.db}-wal").stat().st_size


@contextmanager
def repeating(daemon, *actions):
    """Calls each action over and over, on a thread and a connection of its own.

    Gives how often each has been done. All are done at least once, and none may fail."""
    stop, counts = threading.Event(), [0] * len(actions)

    def repeat(number):
        client = copy.copy(daemon)
        with closing(daemon.connect()) as client.connection:
            while not (counts[number] and stop.is_set()):
                actions[number](client)
                counts[number] += 1

    with ThreadPoolExecutor(len(actions)) as pool:
        threads = [pool.submit(repeat, number) for number in range(len(actions))]
        try:
            yield counts
        finally:
            stop.set()
        for thread in threads:
            thread.result()


def head(method, path, **headers):
    lines = [f"{method} /api/v1{path} HTTP/1.1", "Host: localhost",
             *(f"{key.replace('_', '-')}: {value}" for key, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode()


class Crowd:
    """Raw connections to a daemon, which are all reset at the end of a `with` block."""

    def __init__(self, daemon):
        self.port, self.sockets = daemon.port, []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in self.sockets:
            each.close()

    def send(self, data=b""):
        made = socket.socket()
        self.sockets.append(made)
        made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        made.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        made.settimeout(60)
        made.connect(("127.0.0.1", self.port))
        made.sendall(data)
        return made
