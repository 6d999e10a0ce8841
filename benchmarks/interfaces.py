"""Time each feature of a served model, through Python, HTTP and the command line."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from gensim.models import KeyedVectors

import firth
from benchmarks.generated import clustered
from benchmarks.load import serving
from benchmarks.measuring import FIRTH, as_gensim, duration, each, print_row, timed

Call = Callable[[Any, list[str]], object]

# The command, with {} for each word; the same in Python; and gensim's way, where it has one.
QUERIES: dict[str, tuple[Call, Call | None]] = {
    "vector {}": (lambda m, w: m.vector(w[0]), lambda g, w: g.get_vector(w[0], norm=True)),
    "similarity {} {}": (lambda m, w: m.similarity(*w[:2]), lambda g, w: g.similarity(*w[:2])),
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


def measure(count: int, dim: int) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model = firth.publish(*clustered(count, dim), store=folder / "store")
        firth.set_list("tenth", model.words[::10], folder / "store")
        print(f"\n{count:,} words × {dim}\n")
        _queries(model, folder)
        _commands(model, folder)


def _queries(model: firth.Model, folder: Path) -> None:
    store, peer, rng = folder / "store", as_gensim(model), np.random.default_rng(5)
    vocabulary = np.array(model.words, object)
    draws = [rng.choice(vocabulary, 1000, replace=False).tolist() for _ in range(500)]
    (folder / "1000-words").write_text("\n".join(draws[0]))
    print_row("query", "gensim", "Python", "HTTP", "command")
    started = time.perf_counter()
    with serving([*FIRTH, "serve", "--store", store], "0,1") as (url, pid):
        ready = time.perf_counter() - started
        with firth.Client(url) as client:
            for line, (ours, theirs) in QUERIES.items():
                typed = line.format(*draws[0]).split()
                typed = [folder / part if part == "1000-words" else part for part in typed]
                print_row(
                    f"`{line.format(*'ABCD')}`",
                    duration(each(partial(theirs, peer), draws, 0.2)) if theirs else "",
                    *(duration(each(partial(ours, face), draws, 0.2)) for face in (model, client)),
                    duration(timed([*FIRTH, *typed, "--store", store]).seconds),
                )
        memory = psutil.Process(pid).memory_info().rss / 2**20
    print_row("command", "gensim", "Firth", "memory")
    print_row("`serve`, until ready", "", duration(ready), f"{memory:.0f} MB")


def _commands(model: firth.Model, folder: Path) -> None:
    peer, where = as_gensim(model), ["--store", folder / "store"]

    def show(label: str, arguments: list[object], theirs: Callable[[], object] | None) -> None:
        ours, started = timed([*FIRTH, *arguments, *where]), time.perf_counter()
        if theirs:
            theirs()
        seconds = duration(time.perf_counter() - started) if theirs else ""
        print_row(label, seconds, duration(ours.seconds), f"{ours.peak_mb:.0f} MB")

    for suffix in ("vec", "bin", "csv", "npy", "safetensors"):
        path, known, binary = folder / f"file.{suffix}", suffix in ("vec", "bin"), suffix == "bin"
        save = partial(peer.save_word2vec_format, str(folder / "theirs"), binary=binary)
        load = partial(KeyedVectors.load_word2vec_format, str(path), binary=binary)
        show(f"`export` .{suffix}", ["export", path], save if known else None)
        show(f"`import` .{suffix}", ["import", path, "--name", "copy"], load if known else None)
        path.unlink()
    terms = ["--terms", folder / "1000-words"]
    show("`export` synonyms", ["export", folder / "rules", "--format", "synonyms", *terms], None)
    for line in ["diff default copy", "promote copy --alias new", "rollback copy", "models"]:
        show(f"`{line.split()[0]}`", [*line.split()], None)
    show("`prune`", ["prune", "--keep", 1, "--min-age", 0], None)
