"""Each predictive method beside its peer: python -m benchmarks.training RAW SPLIT [JOB...]

Firth's time is the whole command, from raw text to a published model. gensim gets text that is
already split, through `corpus_file`, and only its training call is timed.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from gensim.models import KeyedVectors

import firth
from benchmarks.measuring import FIRTH, Timing, as_gensim, print_row, quality, timed
from firth.parallel import cores

GENSIM = """
import sys, time
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.phrases import Phrases
from gensim.models.word2vec import LineSentence

def with_phrases(text):
    phrases = Phrases(LineSentence(text), min_count=5, threshold=0.5, scoring="npmi").freeze()
    with open(out + ".txt", "w") as joined:
        joined.writelines(" ".join(phrases[line]) + "\\n" for line in LineSentence(text))
    return out + ".txt"

text, out, threads = sys.argv[1:]
usual = dict(vector_size=100, window=5, negative=5, epochs=5, workers=int(threads))
started = time.perf_counter()
model = {call}
print(time.perf_counter() - started)
vectors = KeyedVectors(model.wv.vector_size)
vectors.add_vectors(model.wv.index_to_key, model.wv.vectors)
vectors.save(out)
"""

# gensim's call; the options that choose the same method; and those that make the settings equal.
# CBOW's rates differ, since gensim leaves a division out of the gradient: each side has its best.
JOBS = {
    "skipgram": (
        "Word2Vec(corpus_file=text, sg=1, sample=1e-3, alpha=0.025, **usual)",
        "",
        "--epochs 5 --sample 1e-3 --learning-rate 0.025",
    ),
    "classic": (
        "Word2Vec(corpus_file=text, sg=1, **usual | dict(vector_size=300, negative=10))",
        "--dim 300 --negative 10",
        "--epochs 5 --sample 1e-3 --learning-rate 0.025",
    ),
    "cbow": (
        "Word2Vec(corpus_file=text, sample=1e-4, alpha=0.075, **usual)",
        "--method cbow",
        "--epochs 5 --sample 1e-4 --window 5",
    ),
    "subwords": (
        "FastText(corpus_file=text, sg=1, sample=1e-4, alpha=0.05, **usual)",
        "--subwords",
        "",
    ),
    "phrases": (
        "Word2Vec(corpus_file=with_phrases(text), sg=1, sample=1e-4, alpha=0.05, **usual)",
        "--phrases",
        "",
    ),
}


def compare(job: str, raw: Path, split: Path, scratch: str) -> None:
    call, method, equal = JOBS[job]
    saved, store = f"{scratch}/gensim.kv", f"{scratch}/store"
    command = [sys.executable, "-c", GENSIM.format(call=call), split, saved, cores()]
    peer = timed(command, {"OPENBLAS_NUM_THREADS": "1"})
    peer = Timing(float(peer.output), peer.peak_mb, "")

    def show(label: str, timing: Timing, vectors: object) -> None:
        speed, memory = f"{peer.seconds / timing.seconds:.1f}x", f"{timing.peak_mb:.0f} MB"
        print_row(job, label, f"{timing.seconds:.1f} s", speed, memory, quality(vectors))

    show("gensim", peer, KeyedVectors.load(saved))
    runs = [("Firth, first run", equal), ("Firth", equal)]
    for label, options in runs + [("Firth's defaults", "")] * bool(equal):
        command = [*FIRTH, "train", raw, "--store", store, *f"{method} {options}".split()]
        timing = timed(command, {"NUMBA_CACHE_DIR": f"{scratch}/kernels"})
        show(label, timing, as_gensim(firth.load(store=store)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raw", type=Path)
    parser.add_argument("split", type=Path)
    parser.add_argument("jobs", nargs="*", default=["skipgram"], help=", ".join(JOBS))
    arguments = parser.parse_args()
    for job in arguments.jobs:
        with TemporaryDirectory() as scratch:
            compare(job, arguments.raw, arguments.split, scratch)


if __name__ == "__main__":
    main()
