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
from prometheus_client.parser import text_string_to_metric_families

FIRTH = [sys.executable, "-m", "firth_cli"]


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

    def stop(self):
        self.http.close()
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(15)
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()


@contextmanager
def under_load(server, paths, clients=4):
    """Send requests without pause; yield the replies so far, and insist that none failed."""
    replies, failures, stop = [], [], threading.Event()

    def client(turn):
        with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as http:
            while not stop.is_set():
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
