"""Batches and filters, on one core: taskset -c 0 python -m benchmarks.queries STORE"""

import argparse
from operator import methodcaller

import numpy as np

import firth
from benchmarks.measuring import as_gensim, duration, each, print_row
from firth.queries import NeighborsQuery
from firth.queries.base import Context
from firth.word_lists import WordList


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    model = firth.load(store=parser.parse_args().store)
    peer = as_gensim(model)
    rng = np.random.default_rng(3)
    vocabulary = np.array(model.words, object)
    words = rng.choice(vocabulary, min(10_000, len(model)), replace=False).tolist()
    few = words[:500]

    def show(name: str, ours: float, theirs: float) -> None:
        print_row(name, duration(ours), duration(theirs), f"{theirs / ours:.1f}x")

    loop = each(peer.most_similar, few, 2)
    batch = each(lambda _: model.neighbors_batch(words), [None]) / len(words)
    show(f"each word in a batch of {len(words):,}", batch, loop)
    show("neighbours", each(model.neighbors, words[:2000], 2), loop)
    show("neighbours, `exact`", each(lambda w: model.neighbors(w, exact=True), few, 2), loop)

    for share in (1, 0.9, 0.5, 0.1, 0.001):
        only = rng.choice(vocabulary, int(share * len(model)), replace=False).tolist()
        options = {"filter": {"only": only} if share < 1 else None}
        found = model.neighbors_batch(words[:2000], **options)
        truth = model.neighbors_batch(words[:2000], **options, exact=True)
        recall = np.mean([len({*f} & {*t}) / 10 for f, t in zip(found, truth, strict=True)])
        listed = WordList(only, stamp="")
        context = Context(model.snapshot, {"passing": listed}.__getitem__)
        asked = [NeighborsQuery(word=word, list="passing") for word in few]
        seconds = each(methodcaller("answer", context), asked, 1)
        fewest = f"at least {min(map(len, found))}"
        print_row(f"{share:.1%} pass", duration(seconds), f"recall {recall:.4f}", fewest)


if __name__ == "__main__":
    main()
