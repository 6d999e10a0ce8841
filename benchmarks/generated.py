"""Vectors of any size that are as hard to search as real ones."""

from pathlib import Path

import numpy as np

import firth
from firth.arrays import Floats, slices
from firth.embeddings import Embeddings
from firth.publishing import Release, publish_embeddings
from firth.store.manifest import Provenance
from firth.store.store import Store


def published(count: int, dim: int, store: Path) -> firth.Model:
    """Give the dimensions names, so that the model answers every kind of query."""
    names = [f"feature{column}" for column in range(dim)]
    embeddings = Embeddings.of(*clustered(count, dim), dimensions=names)
    publish_embeddings(embeddings, Provenance(), Store.at(store), Release())
    return firth.load(store=store)


def clustered(count: int, dim: int) -> tuple[list[str], Floats]:
    """Draw each word near one subject and partly another, and subjects around broad fields.

    As in trained vectors, all share a direction, and variance falls from axis to axis. The weights
    make a model of GloVe's size about as hard to index as GloVe is.
    """
    rng = np.random.default_rng(0)
    spectrum = (np.arange(dim, dtype=np.float32) + 10) ** -0.35
    spectrum /= np.linalg.norm(spectrum)

    def noise(rows: int) -> Floats:
        return rng.standard_normal((rows, dim), np.float32) * spectrum

    fields = 0.4 * noise(1) + 0.6 * noise(500)
    subjects = fields[rng.integers(len(fields), size=count // 100)] + 0.8 * noise(count // 100)
    shares = rng.lognormal(size=len(subjects))
    homes = rng.choice(len(subjects), (count, 2), p=shares / shares.sum())
    second_senses = rng.uniform(0, 0.7, (count, 1)).astype(np.float32)
    spreads = rng.uniform(0.5, 1.3, (count, 1)).astype(np.float32)
    rotation = np.linalg.qr(rng.standard_normal((dim, dim), np.float32))[0]
    vectors = np.empty((count, dim), np.float32)
    for part in slices(count, 10_000):
        around = subjects[homes[part, 0]] + second_senses[part] * subjects[homes[part, 1]]
        vectors[part] = (around + spreads[part] * noise(len(around))) @ rotation
    return [f"word{number}" for number in rng.permutation(count)], vectors
