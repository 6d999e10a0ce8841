"""Time whole commands and single calls, and score models."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any

from firth.embeddings import Embeddings
from firth.evaluation import evaluate

FIRTH = [sys.executable, "-m", "firth_cli"]

# Some hosts pin OpenBLAS to an old kernel. Both sides get the best that the processor has.
_HANDICAPS = ("OPENBLAS_", "PYTHONDONTWRITEBYTECODE")
ENVIRONMENT = {key: value for key, value in os.environ.items() if not key.startswith(_HANDICAPS)}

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


def each(call: Callable[[Any], object], inputs: Sequence[Any], budget: float = 0.5) -> float:
    """Return the mean seconds of a call, on as many of the inputs as the budget allows."""
    call(inputs[-1])
    started = time.perf_counter()
    for done, item in enumerate(inputs, 1):
        call(item)
        if (elapsed := time.perf_counter() - started) > budget or done == len(inputs):
            break
    return elapsed / done


def duration(seconds: float) -> str:
    value, unit = (seconds, "s") if seconds >= 0.1 else (seconds * 1000, "ms")
    return f"{float(f'{value:.2g}') if value < 10 else round(value):g} {unit}"


def as_gensim(model: Any) -> Any:
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(model.dim)
    vectors.add_vectors(model.words, model.vectors)
    return vectors


def quality(vectors: Any) -> str:
    """Google analogies on the 30,000 commonest words / WordSim-353 / SimLex-999."""
    from gensim.test.utils import datapath

    embeddings = Embeddings.of(vectors.index_to_key, vectors.vectors + 1e-20)
    scores = [
        *evaluate(embeddings, analogies=datapath("questions-words.txt"), most_frequent=30_000),
        *evaluate(embeddings, pairs=[datapath("wordsim353.tsv"), datapath("simlex999.txt")]),
    ]
    return " / ".join(f"{score.value or 0:.3f}" for score in scores)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
