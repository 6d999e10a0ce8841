"""Firth's real processes, and load to put on them."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from tests.samples import random_vectors, unit

FIRTH = [sys.executable, "-m", "firth_cli"]
PATHS = [f"/v1/{route}?word=w{i}" for i in range(50) for route in ("vector", "neighbors")]


def run(*arguments, check=True, **options):
    options = {"capture_output": True, "text": True, "timeout": 300, **options}
    done = subprocess.run([*FIRTH, *map(str, arguments)], **options)
    assert "Traceback" not in str(done.stderr), done.stderr
    assert (done.returncode == 0) == check, done.stderr
    return done


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


class Server:
    def __init__(self, *arguments, env=None, wait=True, command=FIRTH, **options):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name) / "log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, "serve", "--port", "0", "--poll-interval", "0.05", *map(str, arguments)],
                stderr=log,
                env=os.environ | (env or {}),
                **options,
            )
        self.url = eventually(self._address)[0]
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)
        if wait:
            eventually(lambda: self.http.get("/readyz").is_success)

    def _address(self):
        assert self.process.poll() is None, self.log
        return re.search(r"http://[\d.]+:\d+", self.log)

    @property
    def log(self):
        return self._log.read_text()

    def get(self, path, **parameters):
        return self.http.get(path, params=parameters)

    def post(self, path, **body):
        return self.http.post(path, json=body)

    def version(self, model="default"):
        listed = self.get("/v1/models").json()["models"]
        return next((entry["version"] for entry in listed if entry["name"] == model), None)

    def metrics(self):
        """Map each series, as (name, label values...), to its value."""
        families = text_string_to_metric_families(self.get("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}

    def failing(self):
        return self.metrics()["firth_reload_failing",]

    def copies(self):
        """Return the size of each nameless file that the service holds open, beyond stdio."""
        sizes = []
        for file in Path(f"/proc/{self.process.pid}/fd").iterdir():
            with suppress(FileNotFoundError):  # It has just been closed.
                if int(file.name) > 2 and str(file.readlink()).endswith("(deleted)"):
                    sizes.append(file.stat().st_size)
        return sorted(sizes)

    def stop(self):
        self.http.close()
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(15)
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()


@contextmanager
def under_load(server, paths=PATHS, clients=2):
    """Keep sending requests; yield the replies so far, and insist that none failed."""
    replies, failures, stop = [], [], threading.Event()

    def client(turn):
        with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as http:
            while not stop.wait(0.002):
                turn += 1
                try:
                    replies.append(http.get(paths[turn % len(paths)]).raise_for_status().json())
                except httpx.HTTPError as error:
                    failures.append(error)

    threads = [threading.Thread(target=client, args=(7 * i,)) for i in range(clients)]
    for thread in threads:
        thread.start()
    try:
        eventually(lambda: replies or failures)
        yield replies
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert not failures, failures[:3]


def more(replies):
    """Wait until the load has been through all of its paths again."""
    goal = len(replies) + len(PATHS)
    eventually(lambda: len(replies) >= goal)


def check_answers(replies, seeds, words=50, dim=8):
    """Each reply to PATHS is what NumPy makes of its version's seed."""
    truths = {version: unit(random_vectors(words, dim, seed)[1]) for version, seed in seeds.items()}
    for reply in replies:
        vectors = truths[reply["version"]]
        own = vectors[int(reply["word"][1:])]
        if "vector" in reply:
            assert np.allclose(reply["vector"], own, atol=1e-6)
        else:
            cosines = vectors @ own
            found = [int(entry["word"][1:]) for entry in reply["neighbors"]]
            assert np.allclose(cosines[found], np.sort(cosines)[-2:-12:-1], atol=1e-6)
