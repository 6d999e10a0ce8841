"""How two models differ."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from firth.arrays import Floats, Ids, unit
from firth.embeddings import Embeddings
from firth.search.searcher import Searcher
from firth.settings import Settings

ANCHORS = 20_000
OVERLAP_WORDS = 2000
OVERLAP_AMONG = 100_000


class DiffSettings(Settings):
    k: int = Field(20, ge=1, description="how many words to show")
    most_frequent: int = Field(10_000, ge=1, description="look for moved words among this many")


@dataclass(frozen=True)
class Difference:
    shared: int
    added: list[str]
    lost: list[str]
    overlap: float | None
    """The mean share of a common word's ten neighbours that both models agree on."""
    mean_cosine: float | None
    """The common words' mean cosine with their own former selves, after alignment."""
    moved: list[tuple[str, float]]
    """The words with the lowest such cosine."""


def shared_ids(old: Embeddings, new: Embeddings) -> tuple[Ids, Ids]:
    """Return the ids, in each model, of the words that both have: commonest in both first."""
    in_new = {word: word_id for word_id, word in enumerate(new.vocabulary)}
    matches = np.fromiter((in_new.get(word, -1) for word in old.vocabulary), np.int64)
    old_ids = np.flatnonzero(matches >= 0)
    old_ids = old_ids[np.argsort(np.maximum(old_ids, matches[old_ids]), kind="stable")]
    return old_ids, matches[old_ids]


def rotation(source: Floats, target: Floats) -> Floats:
    """Return the orthogonal R that brings source @ R closest to target (Procrustes)."""
    left, _, right = np.linalg.svd(source.T.astype(np.float64) @ target, full_matrices=False)
    return np.asarray(left @ right, np.float32)


def neighbor_overlap(old: Embeddings, new: Embeddings, ids: tuple[Ids, Ids]) -> float | None:
    """Compare neighbours among the shared words, so that new words count against neither model."""
    k = min(10, len(ids[0]) - 1)
    if k < 1:
        return None
    found = []
    for embeddings, word_ids in zip((old, new), ids, strict=True):
        vectors = embeddings.vectors[word_ids[:OVERLAP_AMONG]]
        hits = Searcher(vectors).search(vectors[:OVERLAP_WORDS], k + 1).ids.tolist()
        found.append([set([i for i in row if i != own][:k]) for own, row in enumerate(hits)])
    return float(np.mean([len(a & b) / k for a, b in zip(*found, strict=True)]))


def compare(old: Embeddings, new: Embeddings, settings: DiffSettings) -> Difference:
    """Look for moved words among the commonest only: a rare word's vector is mostly noise."""
    k, most_frequent = settings.k, settings.most_frequent
    ids = old_ids, new_ids = shared_ids(old, new)
    cosines = np.zeros(0, np.float32)
    if len(old_ids):
        turn = rotation(old.vectors[old_ids[:ANCHORS]], new.vectors[new_ids[:ANCHORS]])
        aligned = unit(old.vectors[old_ids[:most_frequent]] @ turn)
        cosines = np.einsum("ij,ij->i", aligned, new.vectors[new_ids[:most_frequent]]).clip(-1, 1)
    return Difference(
        shared=len(old_ids),
        added=_others(new, new_ids),
        lost=_others(old, old_ids),
        overlap=neighbor_overlap(old, new, ids),
        mean_cosine=float(cosines.mean()) if len(cosines) else None,
        moved=[(old.vocabulary[old_ids[i]], cosines.item(i)) for i in cosines.argsort()[:k]],
    )


def _others(embeddings: Embeddings, ids: Ids) -> list[str]:
    others = np.delete(np.arange(len(embeddings.vocabulary)), ids)
    return [embeddings.vocabulary[word_id] for word_id in others.tolist()]
