"""Queries over HTTP, beside the peers: python -m benchmarks.serving STORE SPLIT_TEXT

Each server is freshly started for each row, on core 0, with wrk at 16 connections on core 1.
"""

import argparse
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import faiss
import numpy as np

import firth
from benchmarks.load import Load, serving, write_targets, wrk
from benchmarks.measuring import FIRTH, as_gensim, print_row

UVICORN = [sys.executable, "-m", "uvicorn", "--no-access-log"]
GENSIM_SERVER = [*UVICORN, "benchmarks.peers:gensim_app"]


def workloads(model: firth.Model, folder: Path) -> dict[str, Path]:
    rng = np.random.default_rng(1)
    words = np.array(model.words, object)
    shuffled = [{"word": word} for word in rng.permutation(words)]
    triples = (dict(zip("abc", three, strict=True)) for three in rng.choice(words, (150_000, 3)))
    return {
        "unrepeated words": write_targets(folder / "words", "/v1/neighbors", shuffled),
        "analogies": write_targets(folder / "analogies", "/v1/analogy", triples),
        "vector look-ups": write_targets(folder / "vectors", "/v1/vector", shuffled),
    }


def running_text(text: Path, folder: Path) -> Path:
    with text.open() as lines:
        running = islice(({"word": word} for line in lines for word in line.split()), 1_000_000)
        return write_targets(folder / "text", "/v1/neighbors", running)


def build_hnsw(model: firth.Model, path: str) -> float:
    """Write the index, and return its recall@10 on uniformly drawn words."""
    index = faiss.IndexHNSWFlat(model.dim, 32, faiss.METRIC_INNER_PRODUCT)
    index.add(model.vectors)
    index.hnsw.efSearch = 512
    faiss.write_index(index, path)
    picks = np.random.default_rng(2).integers(len(model), size=2000)
    found = index.search(model.vectors[picks], 11)[1]
    truth = model.neighbors_batch([model.words[i] for i in picks], exact=True)
    shared = [
        {model.words[i] for i in ids} & dict(true).keys()
        for ids, true in zip(found, truth, strict=True)
    ]
    return float(np.mean([len(words) for words in shared]) / 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("text", type=Path)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--no-hnsw", action="store_true")
    arguments = parser.parse_args()
    model = firth.load(store=arguments.store)
    ours = [*FIRTH, "serve", "--store", arguments.store]
    with TemporaryDirectory() as scratch:
        files = {"VECTORS": f"{scratch}/gensim"}
        as_gensim(model).save(files["VECTORS"])

        def measure(
            command: list[str], targets: Path, cores: str = "0", connections: int = 16
        ) -> Load:
            with serving(command, cores, files) as (url, _):
                return wrk(
                    url, targets, arguments.seconds, connections, cores if "," in cores else "1"
                )

        def show(name: str, server: str, load: Load, peer: Load) -> None:
            assert not load.broken, load
            latency = f"{load.p50_ms:.1f} ms", f"{load.p99_ms:.1f} ms"
            print_row(name, server, f"{load.rate:,.0f}", f"{load.rate / peer.rate:.1f}x", *latency)

        loads = workloads(model, Path(scratch))
        loads["running text"] = running_text(arguments.text, Path(scratch))
        for name, targets in loads.items():
            peer = measure(GENSIM_SERVER, targets)
            show(name, "gensim", peer, peer)
            show(name, "Firth", measure(ours, targets), peer)
            if name != "unrepeated words":
                continue
            show(name, "Firth on both cores, shared with wrk", measure(ours, targets, "0,1"), peer)
            for cores in ("0", "0,1"):
                load = measure(ours, targets, cores, connections=64)
                show(name, f"Firth on cores {cores}, 64 connections", load, peer)
            if not arguments.no_hnsw:
                recall = build_hnsw(model, files.setdefault("HNSW", f"{scratch}/hnsw"))
                load = measure([*UVICORN, "benchmarks.peers:hnsw_app"], targets)
                show(name, f"HNSW32, efSearch 512, recall {recall:.3f}", load, peer)
                del files["HNSW"]


if __name__ == "__main__":
    main()
