"""Import and evaluation beside gensim: python -m benchmarks.files GLOVE_TEXT [PART...]

The parts are `import`, `evaluate` and `recall`. gensim's times leave out its start-up.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gensim.test.utils import datapath

import firth
from benchmarks.measuring import FIRTH, print_row, timed

GENSIM_READS = """
import sys, time
from gensim.models import KeyedVectors
started = time.perf_counter()
KeyedVectors.load_word2vec_format(sys.argv[1], no_header=True)
print(time.perf_counter() - started)
"""
FIRTH_READS = """
import pathlib, sys, time
from firth.formats.importing import ImportSettings, read
started = time.perf_counter()
read(pathlib.Path(sys.argv[1]), ImportSettings())
print(time.perf_counter() - started)
"""
GENSIM_SCORES = """
import sys, time, firth
from benchmarks.measuring import as_gensim
store, top, questions, *pairs = sys.argv[1:]
vectors = as_gensim(firth.load(store=store))
started = time.perf_counter()
scores = [vectors.evaluate_word_analogies(questions, int(top))[0]]
scores += [vectors.evaluate_word_pairs(p, restrict_vocab=int(top))[1][0] for p in pairs]
print(time.perf_counter() - started, *(f"{score:.4f}" for score in scores))
"""
QUERIES = 2000


def importing(path: Path, store: str) -> None:
    peer = timed([sys.executable, "-c", GENSIM_READS, path])
    parse = timed([sys.executable, "-c", FIRTH_READS, path])
    whole = timed([*FIRTH, "import", path, "--store", store])
    for label, seconds, timing in [
        ("gensim reads", float(peer.output), peer),
        ("Firth reads", float(parse.output), parse),
        ("`firth import`, with its index", whole.seconds, whole),
    ]:
        speed = f"{float(peer.output) / seconds:.1f}x"
        print_row(label, f"{seconds:.1f} s", speed, f"{timing.peak_mb:.0f} MB")
    idle = timed([*FIRTH, "import", "--help"]).peak_mb
    size = firth.load(store=store).vectors.nbytes / 2**20
    print(f"The vectors take {size:.0f} MB, and the interpreter with its libraries {idle:.0f} MB.")


def evaluating(store: str, top: int) -> None:
    questions, *pairs = map(datapath, ["questions-words.txt", "wordsim353.tsv", "simlex999.txt"])
    peer = timed([sys.executable, "-c", GENSIM_SCORES, store, top, questions, *pairs])
    seconds, *scores = peer.output.split()
    print_row("gensim", f"{float(seconds):.1f} s", "", " / ".join(scores))
    files = ["--analogies", questions, "--pairs", *pairs]
    ours = timed([*FIRTH, "evaluate", "--store", store, "--most-frequent", top, *files])
    scores = [row.split("\t")[3] for row in ours.output.splitlines() if "\tall\t" in row]
    speed = f"{float(seconds) / ours.seconds:.0f}x"
    print_row("`firth evaluate`", f"{ours.seconds:.1f} s", speed, " / ".join(scores))


def recall(store: str) -> None:
    """Ask through the public methods, with another seed than publishing's, and check by NumPy."""
    model, rng = firth.load(store=store), np.random.default_rng(2024)
    with Path(datapath("questions-words.txt")).open() as file:
        lines = [line.lower().split() for line in file if line[0] != ":"]
    ids = {word: row for row, word in enumerate(model.words)}
    google = [[ids[w] for w in (b, a, c)] for a, b, c, _ in lines if {a, b, c} <= ids.keys()]
    for label, queries in [
        ("any word", rng.integers(len(model), size=(QUERIES, 1))),
        ("the commonest 10,000 words", rng.integers(min(len(model), 10_000), size=(QUERIES, 1))),
        ("Google's analogies", rng.permutation(google)[:QUERIES]),
        ("analogies of any words", rng.integers(len(model), size=(QUERIES, 3))),
    ]:
        ask = model.neighbors if queries.shape[1] == 1 else model.analogy
        signs = np.array([1, -1, 1], np.float32)[: queries.shape[1]]
        found = 0
        for batch in np.array_split(queries, 20):
            for inputs, scores in zip(
                batch, signs @ model.vectors[batch] @ model.vectors.T, strict=True
            ):
                scores[inputs] = -np.inf
                answer = ask(*(model.words[row] for row in inputs))
                tenth = np.partition(scores, -10)[-10]
                found += sum(scores[ids[word]] >= tenth for word, _ in answer)
        print_row(label, f"{found / 10 / len(queries):.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("parts", nargs="*", default=["import", "evaluate", "recall"])
    parser.add_argument("--most-frequent", type=int, default=300_000)
    arguments = parser.parse_args()
    with TemporaryDirectory() as store:
        if "import" in arguments.parts:
            importing(arguments.file, store)
        else:
            timed([*FIRTH, "import", arguments.file, "--store", store])
        if "evaluate" in arguments.parts:
            evaluating(store, arguments.most_frequent)
        if "recall" in arguments.parts:
            recall(store)


if __name__ == "__main__":
    main()
