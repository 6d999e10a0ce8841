import os
import sys
from pathlib import Path

import numpy as np
import pytest
from gensim.models import Word2Vec
from gensim.test.utils import datapath

import firth
from benchmarks.measuring import as_gensim
from firth_trainer import descent, train
from tests.samples import topic_purity, topical_sentences


@pytest.mark.parametrize("threads", [1, 3])
def test_words_in_the_same_company_become_neighbours(topics, threads):
    model = train(topics, threads=threads)
    assert topic_purity(model) == 1
    losses = model.info["figures"]["loss"]
    assert losses[-1] < losses[0] < 6 * np.log(2)


def test_threads_with_their_own_hot_rows_still_learn(topics, monkeypatch):
    monkeypatch.setattr(descent, "HOT_OCCURRENCES", 1)
    assert topic_purity(train(topics, threads=4)) == 1


def test_a_generator_is_read_once_and_serves_every_epoch():
    model = train((words for words in topical_sentences()), epochs=3, sample=0)
    assert model.info["corpus"]["words"] == 30_000
    assert len(model.info["figures"]["loss"]) == 3
    assert topic_purity(model) == 1


def test_one_thread_and_one_seed_give_one_model(topics):
    first, again, other = (train(topics, threads=1, seed=seed).vectors for seed in (1, 1, 2))
    assert (first == again).all()
    assert not (first == other).all()


def test_line_ends_and_the_files_name_do_not_change_the_model(topics):
    other = Path(os.fsdecode(b"caf\xe9.txt" if sys.platform == "linux" else b"cafe.txt"))
    other.write_bytes(topics.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert (train(other, threads=1).vectors == train(topics, threads=1).vectors).all()


def test_the_defaults_beat_gensims_on_a_small_corpus():
    path, pairs = datapath("head500.noblanks.cor"), datapath("wordsim353.tsv")
    ours = as_gensim(train(path, threads=1)).evaluate_word_pairs(pairs)[1][0]
    theirs = Word2Vec(corpus_file=path, sg=1, workers=1).wv.evaluate_word_pairs(pairs)[1][0]
    assert ours > theirs + 0.1


@pytest.mark.parametrize("rate", [1, 50, 1e30])
def test_divergence_stops_training_and_publishes_nothing(topics, store, rate):
    with pytest.raises(firth.InvalidInputError, match=r"diverged.*--learning-rate"):
        train(topics, store=store, learning_rate=rate, sample=0)
    assert not store.exists()


@pytest.mark.parametrize(
    "options", [{"window": 200}, {"window": 40, "negative": 20}, {"dim": 2}, {"sample": 0}]
)
def test_the_default_rate_is_stable_on_a_tiny_vocabulary(options):
    line = np.random.default_rng(0).choice(["a", "b", "c", "d"], 20_000).tolist()
    settings = {"epochs": 2, "sample": 0, **options}
    model = train([line], **settings)
    assert np.isfinite(model.vectors).all()
    twice = 2 * model.info["settings"]["learning_rate"]  # Threads that race need a margin.
    assert np.isfinite(train([line], learning_rate=twice, threads=1, **settings).vectors).all()


@pytest.mark.parametrize("options", [{"dim": 0}, {"size": 100}, {"encoding": "rot13"}])
def test_a_wrong_setting_is_named(topics, options):
    with pytest.raises(firth.InvalidInputError, match=next(iter(options))):
        train(topics, **options)
