"""Time whole commands, and score models with gensim's evaluators."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any

FIRTH = [sys.executable, "-m", "firth_cli"]

# Some hosts pin OpenBLAS to an old kernel. Both sides get the best that the processor has.
ENVIRONMENT = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}

# A child inherits its parent's peak memory, so a small process in between reports it instead.
_REPORTER = (
    "import os, sys; _, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], "
    "sys.argv[1:]), 0); print(f'\\n{usage.ru_maxrss}'); sys.exit(status != 0)"
)


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float
    output: str


def timed(command: Sequence[object], variables: Mapping[str, str] | None = None) -> Timing:
    arguments = [sys.executable, "-S", "-c", _REPORTER, *map(str, command)]
    with TemporaryFile("w+") as errors:
        started = time.perf_counter()
        done = subprocess.run(
            arguments,
            env=ENVIRONMENT | dict(variables or {}),
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        )
        seconds = time.perf_counter() - started
        if done.returncode:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read()}")
    output, _, peak = done.stdout.rstrip().rpartition("\n")
    return Timing(seconds, int(peak) / 1024, output.strip())


def as_gensim(model: Any) -> Any:
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(model.dim)
    vectors.add_vectors(model.words, model.vectors)
    return vectors


def quality(vectors: Any) -> str:
    """Google analogies on the 30,000 commonest words / WordSim-353 / SimLex-999."""
    from gensim.test.utils import datapath

    analogies = vectors.evaluate_word_analogies(datapath("questions-words.txt"), 30_000)[0]
    pairs = ("wordsim353.tsv", "simlex999.txt")
    scores = [analogies, *(vectors.evaluate_word_pairs(datapath(name))[1][0] for name in pairs)]
    return " / ".join(f"{score:.3f}" for score in scores)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
