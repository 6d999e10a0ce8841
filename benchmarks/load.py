"""Start a server on chosen cores, and put wrk's load on it."""

import json
import socket
import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import httpx

from benchmarks.measuring import ENVIRONMENT

# wrk sends the targets in a file once each, in order, and starts over only if they run out.
SCRIPT = """
local targets, turn = {}, 0
function init(arguments)
  for line in io.lines(arguments[1]) do targets[#targets + 1] = line end
end
function request()
  turn = turn % #targets + 1
  return "GET " .. targets[turn] .. " HTTP/1.1\\r\\nHost: localhost\\r\\n\\r\\n"
end
function done(summary, latency)
  local errors = summary.errors
  print(string.format("[%d, %f, %f, %f, %d, %d]", summary.requests, summary.duration / 1e6,
    latency:percentile(50) / 1000, latency:percentile(99) / 1000, errors.status,
    errors.connect + errors.read + errors.write + errors.timeout))
end
"""


@dataclass(frozen=True)
class Load:
    requests: int
    seconds: float
    p50_ms: float
    p99_ms: float
    refused: int
    broken: int

    @property
    def rate(self) -> float:
        return self.requests / self.seconds


def write_targets(path: Path, route: str, queries: Iterable[Mapping[str, object]]) -> Path:
    path.write_text("".join(f"{route}?{urlencode(query)}\n" for query in queries))
    return path


@contextmanager
def serving(
    command: Sequence[object], cores: str, variables: Mapping[str, str] | None = None
) -> Iterator[tuple[str, int]]:
    """Run a command that takes --port, and yield its URL and process id once it is ready."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    arguments = ["taskset", "-c", cores, *map(str, command), "--port", str(port)]
    environment = ENVIRONMENT | dict(variables or {})
    with subprocess.Popen(arguments, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            with httpx.Client(trust_env=False) as http:
                while process.poll() is None:
                    with suppress(httpx.TransportError):
                        if http.get(f"{url}/readyz").status_code != 503:
                            break
                    time.sleep(0.05)
            yield url, process.pid
        finally:
            process.terminate()


def wrk(url: str, targets: Path, seconds: int, connections: int = 16, cores: str = "1") -> Load:
    script = targets.with_suffix(".lua")
    script.write_text(SCRIPT)
    options = ["-t1", f"-c{connections}", f"-d{seconds}", "--timeout", "10", "-s", str(script)]
    command = ["taskset", "-c", cores, "wrk", *options, url, "--", str(targets)]
    return Load(*json.loads(subprocess.check_output(command, text=True).splitlines()[-1]))
