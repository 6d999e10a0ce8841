"""Run inside a pod's sandbox: start the command, make the requests, stop it, and report."""

import json
import subprocess
import sys
import time
from urllib.request import urlopen


def answer(url, process):
    deadline = time.monotonic() + 60
    while True:
        try:
            with urlopen(url, timeout=10) as reply:
                return json.load(reply)
        except OSError:
            if process.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


if __name__ == "__main__":
    command, urls, grace = json.loads(sys.argv[1])
    with subprocess.Popen(command, stdout=sys.stderr) as process:
        try:
            answers = [answer(url, process) for url in urls]
            process.terminate()
            process.wait(grace)
        finally:
            process.kill()
    print(json.dumps(answers))
