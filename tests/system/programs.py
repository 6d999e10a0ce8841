"""Other people's programs: find them, run them, and keep them running for a test."""

import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx

from tests.serving import eventually


def program(name):
    path = shutil.which(name)
    assert path, f"{name} is missing. Run .ci/install-programs, then make test-system."
    return path


def output(*command, **options):
    """Run a command that must succeed."""
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def free_ports(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


@contextmanager
def running(name, *arguments, folder, ready):
    """Keep a server running. `ready` makes a request that succeeds once it can be used."""
    log = folder / f"{name}.log"
    with log.open("w") as file:
        command = [program(name), *map(str, arguments)]
        process = subprocess.Popen(command, stdout=file, stderr=file, cwd=folder)

    def answers():
        assert process.poll() is None, log.read_text()[-3000:]
        with suppress(httpx.TransportError):
            return ready().is_success

    try:
        eventually(answers, 120)
        yield
    finally:
        process.kill()
        process.wait()
