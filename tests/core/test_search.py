import numpy as np
import pytest

import firth
from tests.samples import clustered_vectors, unit


def recall(model, found, queries, inputs):
    """Score against float64 brute force; a tie with the last true neighbour counts."""
    vectors, shares = unit(model.vectors), []
    for neighbors, query, left_out in zip(found, unit(queries), inputs, strict=True):
        scores = vectors @ query
        ids = [int(neighbor.word[1:]) for neighbor in neighbors]
        assert len(np.unique(ids)) == len(neighbors)
        assert not np.isin(left_out, ids).any()
        assert [neighbor.score for neighbor in neighbors] == pytest.approx(scores[ids], abs=1e-6)
        scores[left_out] = -2
        shares.append(np.mean(scores[ids] >= np.partition(scores, -len(ids))[-len(ids)] - 1e-6))
    return np.mean(shares)


@pytest.fixture(scope="module", params=["clusters", "near-duplicates"])
def large(request, tmp_path_factory):
    words, vectors = clustered_vectors(80_000, 65)
    if request.param == "near-duplicates":  # As the rare words of a briefly trained model are.
        vectors[60_000:] = vectors[0] + 0.02 * vectors[60_000:]
    return firth.publish(words, vectors, store=tmp_path_factory.mktemp("store"))


def test_the_index_keeps_its_recall_on_words_and_analogies(large):
    assert min(large.info["index"]["recall"].values()) >= 0.999
    picks = np.random.default_rng(7).integers(len(large), size=(500, 3))
    found = [large.neighbors(f"w{i}") for i in picks[:, 0]]
    assert recall(large, found, large.vectors[picks[:, 0]], picks[:, :1]) >= 0.999
    found = [large.analogy(*(f"w{i}" for i in three)) for three in picks]
    assert recall(large, found, [1, -1, 1] @ large.vectors[picks], picks) >= 0.999


@pytest.mark.parametrize(
    ("k", "exact", "floor"),
    [(10, True, 1), (100, False, 0.999), (200, False, 0.999), (999, False, 1)],
)
def test_deep_and_exact_searches(large, k, exact, floor):
    picks = np.random.default_rng(8).integers(len(large), size=(40, 1))
    found = [large.neighbors(f"w{i}", k, exact=exact) for i in picks[:, 0]]
    assert {len(neighbors) for neighbors in found} == {k}
    assert recall(large, found, large.vectors[picks[:, 0]], picks) >= floor


def test_a_small_model_is_searched_exhaustively(publish):
    assert publish().info["index"] is None


def test_an_index_that_would_miss_neighbours_is_left_out(store):
    rng = np.random.default_rng(0)
    shape = 10_000, 512  # In each row, a few large numbers, which the codes clip.
    counts = (rng.random(shape) < 0.005) * rng.exponential(size=shape) + 0.01
    model = firth.publish([f"w{i}" for i in range(10_000)], counts, store=store)
    assert model.info["index"] is None


@pytest.mark.parametrize("share", [0.001, 0.1, 0.5, 0.9])
def test_filters_keep_the_recall_and_return_k(large, share):
    rng = np.random.default_rng(9)
    # The words that pass lie to one side of the space, and far from most queries.
    passing = np.argsort(large.vectors[:, 0])[: int(share * len(large))]
    picks = rng.integers(len(large), size=300)
    only = {"only": [f"w{i}" for i in passing]}
    found = large.neighbors_batch([f"w{i}" for i in picks], filter=only)
    assert {len(neighbors) for neighbors in found} == {10}
    barred = np.setdiff1d(np.arange(len(large)), passing)
    assert (
        recall(large, found, large.vectors[picks], (np.append(barred, i) for i in picks)) >= 0.999
    )
