"""Skip-gram beside gensim: python -m benchmarks.training RAW_TEXT SPLIT_TEXT

Firth's time is the whole command, from raw text to a published model. gensim gets text that is
already split, through `corpus_file`, and only its call to Word2Vec is timed.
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
from gensim.models import Word2Vec
text, out, threads = sys.argv[1:]
started = time.perf_counter()
model = Word2Vec(corpus_file=text, sg=1, vector_size=100, window=5, negative=5, epochs=5,
                 sample=1e-3, alpha=0.025, workers=int(threads))
print(time.perf_counter() - started)
model.wv.save(out)
"""
EQUAL_SETTINGS = ["--epochs", "5", "--sample", "1e-3", "--learning-rate", "0.025"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raw", type=Path)
    parser.add_argument("split", type=Path)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        saved = f"{scratch}/gensim.kv"
        command = [sys.executable, "-c", GENSIM, arguments.split, saved, cores()]
        peer = timed(command, {"OPENBLAS_NUM_THREADS": "1"})
        peer = Timing(float(peer.output), peer.peak_mb, "")

        def show(label: str, timing: Timing, vectors: object) -> None:
            speed = f"{peer.seconds / timing.seconds:.1f}x"
            memory = f"{timing.peak_mb:.0f} MB"
            print_row(label, f"{timing.seconds:.1f} s", speed, memory, quality(vectors))

        show("gensim", peer, KeyedVectors.load(saved))
        for label, options in [
            ("Firth, first run (compiles)", EQUAL_SETTINGS),
            ("Firth", EQUAL_SETTINGS),
            ("Firth, own defaults", []),
        ]:
            command = [*FIRTH, "train", arguments.raw, "--store", f"{scratch}/store", *options]
            timing = timed(command, {"NUMBA_CACHE_DIR": f"{scratch}/kernels"})
            show(label, timing, as_gensim(firth.load(store=f"{scratch}/store")))


if __name__ == "__main__":
    main()
