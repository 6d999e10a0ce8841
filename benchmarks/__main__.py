"""Time everything at three sizes, each ten times the last: python -m benchmarks TEXT

The corpora are the first 0.5, 5 and 50 million words of a text, which starts over if it runs out.
On the largest, Firth trains alone and for one epoch, since the peers would take hours.
"""

import argparse
import re
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import interfaces, training
from benchmarks.load import serving
from benchmarks.measuring import FIRTH, duration, print_row, timed

CORPORA = {"small": 500_000, "usual": 5_000_000, "large": 50_000_000}
MODELS = {"small": (2_000, 50), "usual": (20_000, 300), "large": (200_000, 300)}


def cut(text: Path, words: int, folder: Path) -> tuple[Path, Path]:
    """Write the first words as they are, and again as the peers need them."""
    paths = folder / "raw.txt", folder / "split.txt"
    with text.open() as lines, paths[0].open("w") as raw, paths[1].open("w") as split:
        for line in cycle(lines):
            raw.write(line)
            print(" ".join(found := re.findall(r"\w+", line.lower())), file=split)
            if (words := words - len(found)) <= 0:
                break
    return paths


def starting(text: Path, folder: Path) -> None:
    tiny, _ = cut(text, 10_000, folder)
    train = [*FIRTH, "train", tiny, "--store", folder / "tiny"]
    for label, command in [
        ("`firth train` on 10,000 words, compiling", train),
        ("the same again", train),
        ("`firth --help`", [*FIRTH, "--help"]),
        ("`firth neighbors cat`", [*FIRTH, "neighbors", "cat"]),
    ]:
        timing = timed(command, {"NUMBA_CACHE_DIR": str(folder / "kernels")})
        print_row(label, duration(timing.seconds), f"{timing.peak_mb:.0f} MB")
    started = time.perf_counter()
    with serving([*FIRTH, "serve"], "0,1"):
        print_row("the starter model is served", duration(time.perf_counter() - started))


def learning(size: str, raw: Path, split: Path, jobs: list[str], alone: list[str]) -> None:
    print(f"\n{CORPORA[size]:,} words\n")
    for name in jobs:
        options = training.JOBS[name].equal
        if size == "large" and name not in ("ppmi-svd", "counts"):
            options += " --epochs 1"
        training.compare(
            name, raw, None if size == "large" or name in alone else split, {"Firth": options}
        )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--parts", nargs="+", default=["start", "models", "training"])
    parser.add_argument("--sizes", nargs="+", choices=CORPORA, default=[*CORPORA])
    parser.add_argument("--jobs", nargs="+", choices=training.JOBS, default=[*training.JOBS])
    parser.add_argument("--alone", nargs="+", default=[], help="jobs to run without their peers")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if "start" in arguments.parts:
            starting(arguments.text, Path(scratch))
        for size in arguments.sizes:
            if "models" in arguments.parts:
                interfaces.measure(*MODELS[size])
            if "training" in arguments.parts:
                texts = cut(arguments.text, CORPORA[size], Path(scratch))
                learning(size, *texts, arguments.jobs, arguments.alone)


if __name__ == "__main__":
    main()
