"""Queries in Python, beside gensim, on one core: taskset -c 0 python -m benchmarks.queries STORE"""

import argparse
import time
from collections.abc import Callable

import numpy as np

import firth
from benchmarks.measuring import as_gensim, print_row


def each(call: Callable[[str], object], words: list[str]) -> float:
    """Return the mean microseconds of a call."""
    call(words[-1])
    started = time.perf_counter()
    for word in words:
        call(word)
    return (time.perf_counter() - started) / len(words) * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    model = firth.load(store=parser.parse_args().store)
    peer = as_gensim(model)
    rng = np.random.default_rng(3)
    vocabulary = np.array(model.words, object)
    words = rng.choice(vocabulary, min(10_000, len(model)), replace=False).tolist()
    few, (a, b) = words[:200], words[-2:]

    def show(name: str, ours: float, theirs: float) -> None:
        print_row(name, f"{ours:,.0f} µs", f"{theirs:,.0f} µs", f"{theirs / ours:.1f}x")

    loop = each(peer.most_similar, few * 3)
    batch = each(lambda _: model.neighbors_batch(words), [a]) / len(words)
    show(f"each word in a batch of {len(words):,}", batch, loop)
    show("neighbours", each(model.neighbors, words[:2000]), loop)
    show("neighbours, `exact`", each(lambda w: model.neighbors(w, exact=True), few * 3), loop)
    for name, ours, theirs in [
        ("analogy", lambda w: model.analogy(w, a, b), lambda w: peer.most_similar([w, b], [a])),
        (
            "3CosMul",
            lambda w: model.search([w, b], [a], method="cosmul"),
            lambda w: peer.most_similar_cosmul([w, b], [a]),
        ),
        ("rank", lambda w: model.rank(w, a), lambda w: peer.rank(w, a)),
    ]:
        show(name, each(ours, few), each(theirs, few[:10]))

    for share in (1, 0.9, 0.1, 0.001):
        only = rng.choice(vocabulary, int(share * len(model)), replace=False).tolist()
        options = {"filter": {"only": only} if share < 1 else None}
        found = model.neighbors_batch(words[:2000], **options)
        truth = model.neighbors_batch(words[:2000], **options, exact=True)
        recall = np.mean([len({*f} & {*t}) / 10 for f, t in zip(found, truth, strict=True)])
        print_row(f"{share:.1%} pass", f"recall {recall:.4f}", f"at least {min(map(len, found))}")


if __name__ == "__main__":
    main()
