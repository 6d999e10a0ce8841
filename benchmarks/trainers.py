"""The peers of training: python -m benchmarks.trainers PEER SPLIT_TEXT OUT SETTINGS

Each gets text that is already split. It prints its seconds, without start-up or saving.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.phrases import Phrases
from gensim.models.word2vec import LineSentence
from scipy import sparse
from scipy.sparse.linalg import svds

THREADS = len(os.sched_getaffinity(0))
USUAL = {"vector_size": 100, "window": 5, "negative": 5, "epochs": 5, "workers": THREADS}


def word2vec(text: str, out: str, **settings: float) -> KeyedVectors:
    return Word2Vec(corpus_file=text, **USUAL | settings).wv


def fasttext(text: str, out: str, **settings: float) -> KeyedVectors:
    return FastText(corpus_file=text, **USUAL | settings).wv


def phrases(text: str, out: str, **settings: float) -> KeyedVectors:
    started = time.perf_counter()
    found = Phrases(LineSentence(text), min_count=5, threshold=0.5, scoring="npmi").freeze()
    with Path(f"{out}.txt").open("w") as joined:
        joined.writelines(" ".join(found[line]) + "\n" for line in LineSentence(text))
    print(f"`Phrases` alone: {time.perf_counter() - started:.1f} s")
    return word2vec(f"{out}.txt", out, **settings)


def stanford(text: str, out: str, epochs: int = 15) -> str:
    """GLOVE names the folder of Stanford's four programs. The settings are those of their demo."""
    steps = [
        'vocab_count -min-count 5 < "$1" > "$2.words"',
        'cooccur -memory 4 -vocab-file "$2.words" -window-size 15 < "$1" > "$2.pairs"',
        'shuffle -memory 4 < "$2.pairs" > "$2.shuffled"',
        'glove -vocab-file "$2.words" -input-file "$2.shuffled" -save-file "$2" -x-max 10 '
        f"-threads {THREADS} -iter {epochs} -vector-size 100",
    ]
    script = " && ".join(f'"$GLOVE"/{step}' for step in steps)
    folder = Path(out).parent
    subprocess.run(["sh", "-c", script, "sh", Path(text).absolute(), out], check=True, cwd=folder)
    return f"{out}.txt"


def scipy(text: str, out: str) -> KeyedVectors:
    """Subsample at 1e-4, count within five words, and factorise the smoothed PPMI matrix."""
    id_of: dict[str, int] = {}
    with Path(text).open() as file:
        lines = [np.array([id_of.setdefault(w, len(id_of)) for w in s.split()], "i") for s in file]
    ids, line = np.concatenate(lines), np.repeat(range(len(lines)), [len(s) for s in lines])
    counts = np.bincount(ids)
    order = np.argsort(-counts, kind="stable")
    size, ratio = np.count_nonzero(counts >= 5), 1e-4 * len(ids) / counts
    kept = np.random.default_rng(1).random(len(ids)) < ((ratio**0.5 + ratio) * (counts >= 5))[ids]
    ids, line = np.argsort(order).astype("i")[ids[kept]], line[kept]
    pairs = sparse.csr_array((size, size), dtype=np.float32)
    for distance in range(1, 6):
        same = line[distance:] == line[:-distance]
        weights = np.full(same.sum(), (6 - distance) / 5, np.float32)
        places = ids[distance:][same], ids[:-distance][same]
        pairs += sparse.csr_array((weights, places), (size, size))
    pairs = (pairs + pairs.T).tocoo()
    sums = np.maximum(pairs.sum(axis=1), 1e-9)
    contexts = sums**0.75 / (sums**0.75).sum()
    pairs.data = np.log(np.maximum(pairs.data / sums[pairs.row] / contexts[pairs.col], 1))
    pairs.eliminate_zeros()
    left, values, _ = svds(pairs.tocsr(), 100, solver="propack", rng=1)  # Its fastest solver.
    return _keyed(np.array([*id_of], object)[order[:size]].tolist(), left * values**0.5)


def _keyed(words: list[str], vectors: np.ndarray) -> KeyedVectors:
    keyed = KeyedVectors(vectors.shape[1])
    keyed.add_vectors(words, vectors)
    return keyed


def main(peer: str, text: str, out: str, settings: str) -> None:
    started = time.perf_counter()
    result = globals()[peer](text, out, **json.loads(settings))
    print(time.perf_counter() - started)
    if isinstance(result, str):
        result = KeyedVectors.load_word2vec_format(result, no_header=True)
    _keyed(result.index_to_key, result.vectors).save(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
