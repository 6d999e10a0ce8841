"""Publishers as processes: python -m tests.publishers STORE

Each line of input is a seed, a number of words, and the step at which to be killed. Each line of
output is the version that it published, its error, or `killed`.
"""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from itertools import count

import firth
from firth.embeddings import Embeddings
from firth.publishing import Release, publish_embeddings
from firth.store.manifest import Provenance
from firth.store.store import Store
from tests.samples import ROOT, random_vectors


class Publisher:
    def __init__(self, process):
        self.process = process

    def start(self, seed, words=50, killed_at=-1):
        print(seed, words, killed_at, file=self.process.stdin, flush=True)

    def outcome(self):
        return self.process.stdout.readline().strip()

    def __call__(self, *arguments, **options):
        self.start(*arguments, **options)
        return self.outcome()


@contextmanager
def publisher(store):
    command = [sys.executable, "-m", "tests.publishers", str(store)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as process:
        yield Publisher(process)


def _is_step(event, arguments):
    """Say whether an audit event comes just before a change to the store."""
    if event == "http.client.send":  # The headers of a request, and then its body.
        return not bytes(arguments[1]).startswith(b"GET ")
    if event == "open":
        return arguments[2] & os.O_CREAT
    return event in {"os.mkdir", "os.rename", "os.remove", "fcntl.flock"}


def _publish(store, seed, words, killed_at):
    steps = count()

    def watch(event, arguments):
        if _is_step(event, arguments) and next(steps) == killed_at:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    embeddings = Embeddings.of(*random_vectors(words, 8, seed))
    try:
        return publish_embeddings(embeddings, Provenance(), store, Release(), threads=1).tag
    except firth.FirthError as error:
        return error


def main(store):
    for line in sys.stdin:
        if not (child := os.fork()):  # Forking saves each publisher a second of imports.
            print(_publish(store, *map(int, line.split())), flush=True)
            os._exit(0)
        if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL:
            print("killed", flush=True)


if __name__ == "__main__":
    main(Store.at(sys.argv[1]))
