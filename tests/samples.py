"""Inputs whose right answers are known by construction."""

from pathlib import Path

import numpy as np

ROOT = Path(__file__).parent.parent
CORPORA = ROOT / "tests" / "corpora"


def random_vectors(words, dim, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(words, dim)).astype(np.float32)
    return [f"w{i}" for i in range(words)], vectors


def clustered_vectors(words, dim, seed=0, spread=0.7):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(words // 150, dim))
    vectors = centres[rng.integers(len(centres), size=words)] + spread * rng.normal(
        size=(words, dim)
    )
    return [f"w{i}" for i in range(words)], vectors.astype(np.float32)


def unit(vectors):
    vectors = np.asarray(vectors, np.float64)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def topical_sentences(lines=3000, topics=10, seed=0):
    """Each line draws ten of one topic's twelve words: t3w7 is word 7 of topic 3."""
    rng = np.random.default_rng(seed)
    return [
        [f"t{topic}w{word}" for word in rng.integers(12, size=10)]
        for topic in rng.integers(topics, size=lines)
    ]


def topic_purity(model):
    """Return the share of five nearest neighbours that come from the word's own topic."""
    pairs = [(word, n.word) for word in model.words for n in model.neighbors(word, 5)]
    return np.mean([a.split("w")[0] == b.split("w")[0] for a, b in pairs])


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def flip_a_byte(path, at=-1):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    with path.open("r+b") as file:
        file.write(content)


def finite_differences(loss, matrix):
    slopes = np.zeros_like(matrix)
    for place in np.ndindex(matrix.shape):
        value = matrix[place]
        matrix[place] = value + 1e-6
        above = loss()
        matrix[place] = value - 1e-6
        slopes[place] = (above - loss()) / 2e-6
        matrix[place] = value
    return slopes
