"""The counter, and the three methods that start from it."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.progress import silent
from firth_trainer import train
from firth_trainer.cooccurrence import counter
from firth_trainer.corpus.encoding import encode
from firth_trainer.glove.kernel import DAMPING, learn, thin, zero_rows
from firth_trainer.glove.tiles import PAIR
from firth_trainer.settings import TrainingSettings
from firth_trainer.simd import LANES, padded_zeros
from tests.samples import finite_differences, topic_purity, topical_sentences, unit
from tests.serving import run

METHODS = ["glove", "ppmi-svd", "counts"]


def plain_count(lines, weights):
    pairs = Counter()
    for line in lines:
        for distance, weight in enumerate(weights, 1):
            for a, b in zip(line, line[distance:], strict=False):
                pairs[a, b] += weight
                pairs[b, a] += weight
    return pairs


def dense(pairs, words):
    return np.array([[pairs[a, b] for b in words] for a in words], float)


def ppmi(counts, power):
    contexts = counts.sum(axis=0) ** power
    expected = np.outer(counts.sum(axis=1), contexts / contexts.sum())
    return np.log(np.maximum(counts / expected, 1))


@given(st.lists(st.lists(st.sampled_from("abcdefg"), max_size=30)), st.integers(1, 6))
def test_the_counter_equals_a_plain_count_however_the_work_is_cut(lines, window):
    lines, weights = [["a", "b"], *lines], 1 / np.arange(1, window + 1)
    settings = TrainingSettings(method="glove", min_count=1, threads=2)
    with pytest.MonkeyPatch.context() as patch, encode(lines, settings, silent) as corpus:
        for name in ("BLOCK_IDS", "MOST_STRETCH_IDS", "MOST_BAND_CELLS"):
            patch.setattr(counter, name, 13)
        with counter.count_pairs(corpus, settings, weights, silent) as table:
            bands = list(table.each(lambda _, band: band))
    found = {
        (corpus.words[row], corpus.words[column]): value
        for band in bands
        for row, column, value in zip(band.cell_rows(), band.columns, band.values, strict=True)
    }
    assert found == pytest.approx(dict(plain_count(lines, weights)), rel=1e-5)


@pytest.mark.parametrize("weighting", ["raw", "ppmi"])
def test_each_dimension_of_counts_is_one_of_the_commonest_words(weighting):
    lines = topical_sentences(300, topics=1)
    model = train(lines, method="counts", dim=9, weighting=weighting)
    counts = dense(plain_count(lines, [1, 1]), model.words)
    expected = (counts if weighting == "raw" else ppmi(counts, 1))[:, :9]
    assert model.vectors == pytest.approx(unit(expected), abs=1e-4)
    assert model.snapshot.embeddings.dimensions == model.words[:9]


@pytest.mark.parametrize("dim", [10, 200])
def test_ppmi_svd_equals_numpys_svd(dim):
    lines = topical_sentences(1000)
    model = train(lines, method="ppmi-svd", dim=dim, window=2, sample=0)
    left, values, _ = np.linalg.svd(ppmi(dense(plain_count(lines, [1, 0.5]), model.words), 0.75))
    expected = unit((left * values**0.5)[:, :dim])
    assert model.vectors @ model.vectors.T == pytest.approx(expected @ expected.T, abs=0.01)


@pytest.mark.parametrize("dim", [16, 21])
def test_a_glove_step_is_the_gradient(dim):
    bias, rng = dim + -dim % LANES, np.random.default_rng(0)
    sides, learnt = [zero_rows(3, dim) for _ in range(2)], [*range(dim), bias]
    for side in sides:
        side[:, learnt], side[:, bias + 1] = rng.normal(size=(3, dim + 1)) / 3, 300
    w, c = (side[:, learnt].astype(float) for side in sides)
    rows = [(0, 1, 2.0, 1.0), (1, 2, -0.5, 0.25), (2, 0, 0.0, 0.5)]

    def loss():
        errors = [w[i, :-1] @ c[j, :-1] + w[i, -1] + c[j, -1] - x for i, j, x, _ in rows]
        return np.square(errors) @ [f for *_, f in rows] / 2

    each_vector, scratch = (0,) * (bias // LANES), padded_zeros(3, LANES)
    reported = learn(np.array(rows, PAIR), *sides, np.float32(0.5), scratch, each_vector)
    assert reported == pytest.approx(loss(), rel=1e-5)
    for before, after in zip((w, c), sides, strict=True):
        slopes = (before - after[:, learnt]) / (0.5 / np.sqrt(1 + DAMPING * 300))
        assert slopes == pytest.approx(finite_differences(loss, before), abs=1e-4)


def test_thinning_keeps_the_expected_weight_of_each_pair():
    pairs = np.array([(0, 0, 0, 0.03), (1, 0, 0, 0.1), (2, 0, 0, 0.9)] * 50_000, PAIR)
    kept = pairs[: thin(pairs, 0.15, 7)]
    means = np.bincount(kept["word"], kept["weight"]) / 50_000
    assert means == pytest.approx([0.03, 0.1, 0.9], rel=0.03)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_the_topics_and_repeats_itself(topics, method):
    first, again = (train(topics, method=method, threads=1) for _ in range(2))
    assert (first.vectors == again.vectors).all()
    least = 0.7 if method == "glove" else 1  # GloVe learns nothing from pairs that never occur.
    assert min(map(topic_purity, (first, train(topics, method=method, threads=2)))) >= least


@pytest.mark.parametrize("method", [*METHODS, "skipgram", "cbow"])
def test_a_word_that_meets_no_context_is_left_out(method):
    lines = [["red", "wine"], ["white", "wine"], ["alone"]]
    assert "alone" not in train(lines, method=method, min_count=1).words


def test_glove_stops_when_it_diverges(topics, store):
    with pytest.raises(firth.InvalidInputError, match="diverged"):
        train(topics, method="glove", learning_rate=50, store=store)


def test_a_similarity_is_explained_by_the_shared_contexts(serve):
    lines = ["bee honey", "bee sky", "bee sky", "eagle sky", "eagle nest", "eagle honey"]
    model = train(lines, method="counts", weighting="raw", min_count=1)
    expected = [("sky", 2 / 15**0.5), ("honey", 1 / 15**0.5)]
    assert model.explain("bee", "eagle") == [(w, pytest.approx(x)) for w, x in expected]
    assert run("explain", "bee", "eagle", "-k", 1).stdout == "sky\t0.5164\t2.0000\t1.0000\n"
    reply = serve().get("/v1/similarity/explain", a="bee", b="eagle").json()
    assert reply["similarity"] == pytest.approx(3 / 15**0.5)
    assert [entry["context"] for entry in reply["contexts"]] == ["sky", "honey"]


def test_dimensions_without_names_explain_nothing(publish):
    with pytest.raises(firth.InvalidInputError, match="--method counts"):
        publish().explain("w1", "w2")
