"""Five times more requests than the service can answer: python -m benchmarks.overload STORE

wrk waits for each reply, so it cannot overload anything by a set factor. Here the requests leave
at a fixed rate, on whichever of many connections is free.
"""

import argparse
import asyncio
import os
import time
from collections import Counter, deque
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import uvloop

import firth
from benchmarks.load import serving, write_targets, wrk
from benchmarks.measuring import FIRTH, print_row

CONNECTIONS = 700


class Connection(asyncio.Protocol):
    def __init__(self, free: deque["Connection"], replies: list[tuple[bytes, float]]) -> None:
        self.free, self.replies = free, replies

    def connection_made(self, transport: asyncio.Transport) -> None:
        self.transport = transport
        self.free.append(self)

    def send(self, target: str) -> None:
        self.started, self.received = time.perf_counter(), b""
        self.transport.write(f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())

    def data_received(self, data: bytes) -> None:
        self.received += data
        if self.received.endswith(b"}"):
            self.replies.append((self.received[9:12], time.perf_counter() - self.started))
            self.free.append(self)


async def offer(
    port: int, targets: list[str], rate: float, seconds: int, connections: int
) -> list[tuple[bytes, float]]:
    """Send at a fixed rate, and return each reply's status and latency."""
    free: deque[Connection] = deque()
    replies: list[tuple[bytes, float]] = []
    loop = asyncio.get_running_loop()
    for _ in range(connections):
        await loop.create_connection(lambda: Connection(free, replies), "127.0.0.1", port)
    started, sent, upcoming = time.perf_counter(), 0, cycle(targets)
    while (elapsed := time.perf_counter() - started) < seconds:
        while free and sent < elapsed * rate:
            free.popleft().send(next(upcoming))
            sent += 1
        await asyncio.sleep(0.001)
    return replies


async def overload(port: int, pid: int, targets: list[str], rate: float, seconds: int) -> None:
    memory = []

    async def watch_memory() -> None:
        for _ in range(6):
            await asyncio.sleep(seconds / 6)
            memory.append(f"{psutil.Process(pid).memory_info().rss / 2**20:.0f}")

    replies, probes, _ = await asyncio.gather(
        offer(port, targets, rate, seconds, CONNECTIONS),
        offer(port, ["/readyz"], 20, seconds, 1),
        watch_memory(),
    )
    for status, count in Counter(status for status, _ in replies).items():
        latency = np.quantile([taken for other, taken in replies if other == status], 0.99)
        print_row(
            status.decode(), f"{count / seconds:,.0f} a second", f"p99 {latency * 1e3:.0f} ms"
        )
    print_row(
        "probes",
        {s.decode() for s, _ in probes},
        f"slowest {max(t for _, t in probes) * 1e3:.0f} ms",
    )
    print_row("memory, MB", ", ".join(memory))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--seconds", type=int, default=60)
    arguments = parser.parse_args()
    words = np.random.default_rng(4).permutation(
        np.array(firth.load(store=arguments.store).words, object)
    )
    command = [*FIRTH, "serve", "--store", arguments.store]
    with TemporaryDirectory() as scratch, serving(command, "0") as (url, pid):
        os.sched_setaffinity(0, {1})
        before, during, after = (
            write_targets(
                Path(scratch) / str(k), "/v1/neighbors", ({"word": w, "k": k} for w in words)
            )
            for k in (8, 10, 9)
        )
        capacity = wrk(url, before, 3).rate
        print_row("capacity", f"{capacity:,.0f} a second")
        port = int(url.rpartition(":")[2])
        uvloop.run(overload(port, pid, during.read_text().split(), 5 * capacity, arguments.seconds))
        recovered = wrk(url, after, 2)
        print_row(
            "the next two seconds",
            f"{recovered.rate:,.0f} a second",
            f"{recovered.refused} refused",
        )


if __name__ == "__main__":
    main()
