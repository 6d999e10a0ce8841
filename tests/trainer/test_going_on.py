from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

import firth
from firth_trainer import train
from tests.samples import random_vectors, topic_purity, topical_sentences

MONDAY = topical_sentences(topics=10)
TUESDAY = [line for line in topical_sentences(topics=12, seed=1) if not line[0].startswith("t0")]


@pytest.mark.parametrize("options", [{}, {"method": "cbow"}, {"subwords": True}], ids=str)
def test_new_words_join_the_old_space(options):
    old = train(MONDAY, dim=32, threads=1, **options)
    new = train(TUESDAY, from_="default", seed=2, threads=1)
    assert len(new) == 144
    assert topic_purity(new) > 0.95
    assert new.info["settings"]["from"] == f"default@{old.version}"
    assert new.info["settings"]["method"] == old.info["settings"]["method"]
    kept = {word: old.vector(word) @ new.vector(word) for word in old.words}
    assert np.mean([*kept.values()]) > 0.9
    assert kept["t0w0"] == pytest.approx(1)  # Tuesday's text lacks it.


def test_a_known_word_trains_even_if_it_is_rare_now():
    old = train(MONDAY, dim=32)
    new = train([["t0w0", "t1w1", "rare"]], from_="default")
    assert set(new.words) == set(old.words)
    assert new.similarity("t0w0", "t1w1") != pytest.approx(old.similarity("t0w0", "t1w1"))


def test_a_known_phrase_is_joined_even_if_it_is_rare_now():
    train([[*line, "new", "york"] for line in MONDAY[:1000]], phrases=True, epochs=1)
    new = train([["new", "york", "t0w0"], *TUESDAY], from_="default", epochs=1)
    counts = np.load(f"models/default/{new.version}/counts.npy")
    assert counts[new.words.index("new_york")] == 1001


def test_imported_vectors_can_be_trained_on():
    firth.publish(*random_vectors(200, 32))
    new = train(MONDAY, from_="default")
    assert (len(new), new.dim) == (320, 32)
    assert new.neighbors("t3w1", 1)[0].word.startswith("t3")


@pytest.mark.parametrize("options", [{"dim": 50}, {"subwords": True}, {"tokenizer": "words"}])
def test_the_shape_and_the_text_rules_cannot_change(options):
    train(MONDAY, dim=32, epochs=1)
    with pytest.raises(firth.InvalidInputError, match="cannot change when going on"):
        train(TUESDAY, from_="default", **options)


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_a_little_new_text_leaves_the_model_nearly_as_it_was(method):
    news = Path(datapath("lee_background.cor")).read_text().splitlines()
    old = train(news[3:], method=method, name="news", threads=1)
    new = train(news[:3], from_="news", threads=1)
    touched = [word for word in {*" ".join(news[:3]).split()} if word in old]
    assert np.mean([old.vector(word) @ new.vector(word) for word in touched]) > 0.95
    assert new.name == "news"
