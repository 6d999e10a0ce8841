"""Time everything at three sizes, each ten times the last: python -m benchmarks TEXT

The corpora are the first 0.5, 5 and 50 million words of a text, which starts over if it runs out.
On the largest, Firth trains alone, since the peers would take hours.
"""

import argparse
import re
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import commands, interfaces, training
from benchmarks.generated import published
from benchmarks.growth import Ledger
from benchmarks.load import serving
from benchmarks.measuring import FIRTH, duration, print_row, timed

CORPORA = {"small": 500_000, "usual": 5_000_000, "large": 50_000_000}
MODELS = {"small": 2_000, "usual": 20_000, "large": 200_000}
PARTS = ["start", "queries", "commands", "methods", "inputs"]
IN_PYTHON = {
    "a path": "path",
    "strings": "open(path)",
    "lists of words": "map(str.split, open(path))",
}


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


def inputs(split: Path, folder: Path, ledger: Ledger) -> None:
    """Time one epoch by each way into the trainer."""
    store = str(folder / "trained")
    for way in ("", "--from default"):  # Each has its kernel to compile.
        training.train(split, store, f"--epochs 1 {way}")
    for way in ("", "--from default", "--ray local --ray-workers 2"):
        label = f"`train --epochs 1 {way}".strip() + "`"
        print_row(label, ledger.process(label, training.train(split, store, f"--epochs 1 {way}")))
    for kind, text in IN_PYTHON.items():
        code = "import sys, firth_trainer; _, path, store = sys.argv; "
        code += f"firth_trainer.train({text}, store=store, epochs=1)"
        label = f"`train` in Python, on {kind}"
        print_row(label, ledger.process(label, timed([sys.executable, "-c", code, split, store])))


def at_size(size: str, arguments: argparse.Namespace, folder: Path, ledger: Ledger) -> None:
    parts = set(arguments.parts)
    if parts & {"queries", "commands"}:
        print(f"\n{MODELS[size]:,} words × {arguments.dim}\n")
        model = published(MODELS[size], arguments.dim, folder / "store")
        (folder / "1000-words").write_text("\n".join(model.words[:: len(model) // 1000]))
        if "queries" in parts:
            interfaces.measure(model, folder, ledger)
            interfaces.under_load(model, folder, ledger)
        if "commands" in parts:
            commands.measure(model, folder, ledger)
    if parts & {"methods", "inputs"}:
        print(f"\n{CORPORA[size]:,} words of text\n")
        raw, split = cut(arguments.text, CORPORA[size], folder)
        for name in arguments.jobs if "methods" in parts else ():
            alone = size == "large" or name in arguments.alone
            variants = {"Firth": training.JOBS[name].equal}
            (timing,) = training.compare(name, raw, None if alone else split, variants)
            ledger.process(f"training {name}", timing)
        if "inputs" in parts:
            inputs(split, folder, ledger)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", nargs="+", choices=CORPORA, default=[*CORPORA])
    parser.add_argument("--dim", type=int, default=300, help="of the generated models")
    parser.add_argument("--jobs", nargs="+", choices=training.JOBS, default=[*training.JOBS])
    parser.add_argument("--alone", nargs="+", default=[], help="jobs to run without their peers")
    arguments, ledger = parser.parse_args(), Ledger()
    if "start" in arguments.parts:
        with TemporaryDirectory() as scratch:
            starting(arguments.text, Path(scratch))
    for size in arguments.sizes:
        with TemporaryDirectory() as scratch:
            at_size(size, arguments, Path(scratch), ledger)
    ledger.report()


if __name__ == "__main__":
    main()
