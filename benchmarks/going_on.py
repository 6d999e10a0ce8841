"""Train on one text, and go on with another: python -m benchmarks.going_on FIRST SECOND"""

import sys
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measuring import as_gensim, print_row, quality
from firth_trainer import train


def main(first: str, second: str) -> None:
    with TemporaryDirectory() as store:
        old, new = train(first, store=store), train(second, store=store, from_="default")
        for label, model in (("first", old), ("gone on", new)):
            print_row(label, f"{len(model):,} words", quality(as_gensim(model)))
        cosines = [old.vector(word) @ new.vector(word) for word in old.words[:10_000]]
        print_row("mean cosine of the 10,000 commonest words", f"{np.mean(cosines):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
