"""Each method beside its peer: python -m benchmarks.training RAW SPLIT [JOB...]

Firth's time is the whole command, from raw text to a published model, with its kernels compiled.
"""

import argparse
import json
import os
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import firth
from benchmarks.measuring import FIRTH, Timing, as_gensim, print_row, quality, timed


class Job(NamedTuple):
    method: str
    """Firth's options for it."""
    equal: str
    """Further ones, which make the settings those of the peer."""
    peer: str | None
    settings: dict[str, float]


CLASSIC = "--epochs 5 --sample 1e-3 --learning-rate 0.025"
THINNED = {"sg": 1, "sample": 1e-4, "alpha": 0.05}
JOBS = {
    "skipgram": Job("", CLASSIC, "word2vec", {"sg": 1}),
    "50": Job("--dim 50", CLASSIC, "word2vec", {"sg": 1, "vector_size": 50}),
    "300": Job(
        "--dim 300 --negative 10",
        CLASSIC,
        "word2vec",
        {"sg": 1, "vector_size": 300, "negative": 10},
    ),
    # The rates differ, since gensim leaves a division out of the gradient: each side has its best.
    "cbow": Job(
        "--method cbow",
        "--epochs 5 --window 5 --learning-rate 0.25",
        "word2vec",
        {"sample": 1e-4, "alpha": 0.075},
    ),
    "subwords": Job("--subwords", "--epochs 5", "fasttext", THINNED),
    "phrases": Job("--phrases", "--epochs 5", "phrases", THINNED),
    "glove": Job("--method glove", "--sample 0", "stanford" if "GLOVE" in os.environ else None, {}),
    "ppmi-svd": Job("--method ppmi-svd", "", "scipy", {}),
    "counts": Job("--method counts", "", None, {}),
}


def train(text: object, store: str, options: str) -> Timing:
    return timed([*FIRTH, "train", text, "--store", store, *options.split()])


def compare(name: str, raw: Path, split: Path | None, variants: dict[str, str]) -> list[Timing]:
    """Run the peer if there is split text, and then Firth with each variant's further options."""
    job, peer, timings = JOBS[name], None, []

    def show(label: str, seconds: float, megabytes: float, vectors: KeyedVectors) -> None:
        speed = f"{peer / seconds:.1f}x" if peer else ""
        print_row(name, label, f"{seconds:.1f} s", speed, f"{megabytes:.0f} MB", quality(vectors))

    with TemporaryDirectory() as scratch:
        if job.peer and split:
            arguments = [job.peer, split, f"{scratch}/peer", json.dumps(job.settings)]
            blas = {} if job.peer == "scipy" else {"OPENBLAS_NUM_THREADS": "1"}
            timing = timed([sys.executable, "-m", "benchmarks.trainers", *arguments], blas)
            *notes, seconds = timing.output.splitlines()
            peer, label = float(seconds), ", ".join([job.peer, *notes])
            show(label, peer, timing.peak_mb, KeyedVectors.load(f"{scratch}/peer"))
        for label, options in variants.items():
            train(datapath("lee_background.cor"), f"{scratch}/compiling", f"{job.method} {options}")
            timing = train(raw, store := f"{scratch}/{label}", f"{job.method} {options}")
            show(label, timing.seconds, timing.peak_mb, as_gensim(firth.load(store=store)))
            timings.append(timing)
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raw", type=Path)
    parser.add_argument("split", type=Path)
    parser.add_argument("jobs", nargs="*", default=["skipgram"], help=", ".join(JOBS))
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.jobs:
        variants = {"Firth": JOBS[name].equal}
        if variants["Firth"] not in ("", "--epochs 5"):
            variants["Firth's defaults"] = ""
        if name == "skipgram":  # How well threads scale varies with the cores that a host lends.
            for turn, threads in product(range(1, 4), (1, 2)):
                variants[f"--threads {threads}, run {turn}"] = f"{CLASSIC} --threads {threads}"
        compare(name, arguments.raw, None if arguments.no_peer else arguments.split, variants)


if __name__ == "__main__":
    main()
