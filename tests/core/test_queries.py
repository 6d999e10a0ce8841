import pickle

import numpy as np
import pytest
from gensim.test.utils import datapath

import firth
from benchmarks.measuring import as_gensim
from firth.store.store import STARTER_FOLDER


@pytest.fixture
def trees(store):
    return firth.publish(["oak", "elm", "tin"], [[3, 4, 0], [4, 3, 0], [0, 0, 2]], store=store)


def test_answers_match_values_worked_out_by_hand(trees):
    assert trees.vector("oak") == pytest.approx([0.6, 0.8, 0])
    assert trees.norm("oak") == 5
    assert trees.similarity("oak", "elm") == pytest.approx(0.96)
    assert trees.neighbors("oak", k=10**9) == [("elm", pytest.approx(0.96)), ("tin", 0)]
    assert trees.analogy("oak", "elm", "tin") == []


def test_neighbours_and_analogies_agree_with_gensim():
    model = firth.load()
    peer = as_gensim(model)
    for a, b, c in np.random.default_rng(0).choice(model.words, (30, 3)).tolist():
        for ours, theirs in [
            (model.neighbors(a), peer.most_similar(a)),
            (model.analogy(a, b, c), peer.most_similar([a, c], [b])),
        ]:
            assert dict(ours) == pytest.approx(dict(theirs), abs=1e-6)
            assert ours == sorted(ours, key=lambda neighbor: -neighbor.score)
        assert model.similarity(a, b) == pytest.approx(peer.similarity(a, b), abs=1e-6)


def test_scores_never_pass_one(store):
    vectors = np.repeat(np.random.default_rng(0).normal(size=(100, 33)), 2, axis=0)
    model = firth.publish([f"w{i}" for i in range(200)], vectors, store=store)
    assert {model.similarity(word, word) for word in model.words} == {1}
    assert max(model.neighbors(word, 1)[0].score for word in model.words) == 1


def test_a_cased_model_tells_apple_from_apple(store):
    model = firth.publish(["Apple", "apple"], np.eye(2), store=store)
    assert model.similarity("Apple", "apple") == 0
    assert "APPLE" not in model


def test_a_sum_that_cancels_is_refused(store):
    angles = np.radians([60, 0, -60])
    model = firth.publish(["a", "b", "c"], np.c_[np.cos(angles), np.sin(angles)], store=store)
    with pytest.raises(firth.InvalidInputError, match="cancels"):
        model.analogy("a", "b", "c")


def test_an_unknown_word_is_a_key_error_with_suggestions(trees):
    with pytest.raises(KeyError, match=r"^The model has no word 'oaks'") as caught:
        trees.vector("oaks")
    assert pickle.loads(pickle.dumps(caught.value)).suggestions == ["oak"]


@pytest.mark.parametrize("row", [[0, 0], [np.nan, 1], [np.inf, 1]])
def test_a_vector_without_direction_is_never_published(store, row):
    with pytest.raises(firth.InvalidInputError, match="'bad' has no direction"):
        firth.publish(["good", "bad"], [[1, 0], row], store=store)
    assert not store.exists()


def test_huge_and_tiny_vectors_keep_their_direction(store):
    model = firth.publish(["huge", "tiny"], [[3e30, 4e30], [3e-30, 4e-30]], store=store)
    assert model.vectors == pytest.approx(np.array([[0.6, 0.8]] * 2))


def test_the_starter_model_is_small_and_good():
    model = firth.load()
    peer = as_gensim(model)
    assert sum(path.stat().st_size for path in STARTER_FOLDER.rglob("*")) <= 6_000_000
    assert "dog" in dict(model.neighbors("cat"))
    assert model.analogy("king", "man", "woman")[0].word == "queen"
    assert peer.evaluate_word_analogies(datapath("questions-words.txt"), 30_000)[0] >= 0.52
    assert peer.evaluate_word_pairs(datapath("wordsim353.tsv"))[1][0] >= 0.68
