"""Time each query, through Python, HTTP and the command line."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import firth
from benchmarks.growth import Ledger
from benchmarks.load import serving, wrk
from benchmarks.measuring import FIRTH, as_gensim, duration, each, print_row, timed
from benchmarks.serving import GENSIM_SERVER, workloads

Call = Callable[[Any, list[str]], object]

# The command, with {} for each word; the same in Python; and gensim's way, where it has one.
QUERIES: dict[str, tuple[Call, Call | None]] = {
    "vector {}": (lambda m, w: m.vector(w[0]), lambda g, w: g.get_vector(w[0], norm=True)),
    "similarity {} {}": (lambda m, w: m.similarity(*w[:2]), lambda g, w: g.similarity(*w[:2])),
    "explain {} {}": (lambda m, w: m.explain(*w[:2]), None),
    "neighbors {}": (lambda m, w: m.neighbors(w[0]), lambda g, w: g.most_similar(w[0])),
    "neighbors {} --exact": (
        lambda m, w: m.neighbors(w[0], exact=True),
        lambda g, w: g.most_similar(w[0]),
    ),
    "neighbors {} --list tenth": (lambda m, w: m.neighbors(w[0], filter={"list": "tenth"}), None),
    "analogy {} {} {}": (
        lambda m, w: m.analogy(*w[:3]),
        lambda g, w: g.most_similar(w[0:3:2], w[1:2]),
    ),
    "search {} {} --method cosmul": (
        lambda m, w: m.search(w[:2], method="cosmul"),
        lambda g, w: g.most_similar_cosmul(w[:2]),
    ),
    "search {} --without {} {}": (lambda m, w: m.search(w[:1], without_axis=[w[1:3]]), None),
    "expand 1000-words": (lambda m, w: m.neighbors_batch(w), None),
    "matrix {} {} {}": (lambda m, w: m.similarity_matrix(w[:3]), None),
    "set-similarity -a {} {} -b {}": (
        lambda m, w: m.set_similarity(w[:2], w[2:3]),
        lambda g, w: g.n_similarity(w[:2], w[2:3]),
    ),
    "odd-one-out {} {} {}": (lambda m, w: m.odd_one_out(w[:3]), lambda g, w: g.doesnt_match(w[:3])),
    "rank {} {}": (lambda m, w: m.rank(*w[:2]), lambda g, w: g.rank(*w[:2])),
    "axis {} --pair {} {}": (lambda m, w: m.axis(w[:1], [w[1:3]]), None),
    "weat -x {} -y {} -a {} -b {}": (lambda m, w: m.weat(*([word] for word in w[:4])), None),
    "project {} {} {}": (lambda m, w: m.project(w[:3]), None),
    "complete word1": (lambda m, w: m.complete(w[0][:5]), None),
    "suggest x{}": (lambda m, w: m.suggest("x" + w[0]), None),
    "embed {}": (lambda m, w: m.embed(w[0]), None),
}


def measure(model: firth.Model, folder: Path, ledger: Ledger) -> None:
    store, peer, rng = folder / "store", as_gensim(model), np.random.default_rng(5)
    firth.set_list("tenth", model.words[::10], store)
    vocabulary = np.array(model.words, object)
    draws = [rng.choice(vocabulary, 1000, replace=False).tolist() for _ in range(500)]
    print_row("query", "gensim", "Python", "HTTP", "command")
    started = time.perf_counter()
    with serving([*FIRTH, "serve", "--store", store], "0,1") as (url, pid):
        ready = ledger.time("serve", time.perf_counter() - started)
        with firth.Client(url) as client:
            for line, (ours, theirs) in QUERIES.items():
                label, typed = f"`{line.format(*'ABCD')}`", line.format(*draws[0]).split()
                typed = [folder / part if part == "1000-words" else part for part in typed]
                print_row(
                    label,
                    duration(each(partial(theirs, peer), draws, 0.2)) if theirs else "",
                    ledger.time(f"{label} in Python", each(partial(ours, model), draws, 0.2)),
                    ledger.time(f"{label} over HTTP", each(partial(ours, client), draws, 0.2)),
                    ledger.process(label, timed([*FIRTH, *typed, "--store", store])),
                )
        memory = ledger.memory("serve", psutil.Process(pid).memory_info().rss / 2**20)
    print_row("`serve`, until ready", "", "", "", f"{ready}, {memory}")


def under_load(model: firth.Model, folder: Path, ledger: Ledger) -> None:
    """Count requests a second on one core. A small model's words repeat, so no reply is cached."""
    files = {"VECTORS": str(folder / "gensim")}
    as_gensim(model).save(files["VECTORS"])
    ours = [*FIRTH, "serve", "--store", folder / "store", "--reply-cache", 0]
    print_row("requests a second", "gensim", "Firth")
    for name, targets in workloads(model, folder).items():
        rates = []
        for command in (GENSIM_SERVER, ours):
            with serving(command, "0", files) as (url, _):
                rates.append(wrk(url, targets, seconds=3).rate)
        ledger.time(f"{name} under load", 1 / rates[1])
        print_row(name, *(f"{rate:,.0f}" for rate in rates))
