"""CBOW, subwords, phrases and baskets."""

from collections import Counter
from pathlib import Path

import numba
import numpy as np
import pytest
from gensim.models.phrases import Phrases
from gensim.test.utils import datapath

import firth
from firth.text import TextRules
from firth_trainer import train
from firth_trainer.cbow.kernel import learn_windows
from firth_trainer.corpus import phrases
from firth_trainer.negative_sampling import Workspace
from firth_trainer.simd import padded_zeros
from firth_trainer.subwords import inventory
from firth_trainer.subwords.kernel import Spelling, slide
from firth_trainer.windows import Span
from tests.samples import finite_differences, topic_purity
from tests.trainer.test_corpus import read

LEE = Path(datapath("lee_background.cor"))
VARIANTS = [
    {"method": "cbow"},
    {"subwords": True},
    {"method": "cbow", "subwords": True},
    {"whole_line": True, "noise_exponent": -0.5},
]


@numba.njit
def cbow_step(ids, inputs, outputs, work):
    return learn_windows(ids, Span(0, 2, 3, len(ids), 2), 0, inputs, outputs, 0.5, work, None)


@numba.njit
def subword_cbow_step(ids, inputs, outputs, work, spelling):
    live = slide(ids, (0, 0), (0, len(ids)), inputs, work, spelling)
    result = learn_windows(
        ids, Span(0, 2, 3, len(ids), 2), 0, spelling.live, outputs, 0.5, work, spelling
    )
    slide(ids, live, (len(ids), len(ids)), inputs, work, spelling)
    return result


@pytest.mark.parametrize("subwords", [False, True])
@pytest.mark.parametrize("dim", [16, 21])
def test_a_cbow_step_is_the_true_gradient(dim, subwords):
    inputs, outputs = padded_zeros(7, dim), padded_zeros(4, dim)
    for matrix in (inputs, outputs):
        matrix[:, :dim] = np.random.default_rng(len(matrix)).normal(size=(len(matrix), dim))
    v, u = inputs[:, :dim].astype(float), outputs[:, :dim].astype(float)
    ids, targets = np.array([0, 1, 2, 3, 1], np.int32), [2, 0, 3]
    ngrams = [[4, 5], [5, 6], [4, 6], [6, 6]] if subwords else [[]] * 4
    work = Workspace.of(2, dim)
    work.targets[:] = targets

    def loss():
        hidden = np.mean([v[[word, *ngrams[word]]].mean(axis=0) for word in (0, 1, 3, 1)], axis=0)
        return np.logaddexp(0, u[targets] @ hidden * [-1, 1, 1]).sum()

    if subwords:
        spelling = Spelling.of(np.arange(0, 9, 2), np.uint32(ngrams).ravel(), 5, dim)
        reported, _ = subword_cbow_step(ids, inputs, outputs, work, spelling)
    else:
        reported, _ = cbow_step(ids, inputs, outputs, work)

    assert reported == pytest.approx(loss(), rel=1e-5)
    rate = 0.5 * (3 if subwords else 1)  # Each of a word's three rows takes its whole change.
    assert (v - inputs[:, :dim]) / rate == pytest.approx(finite_differences(loss, v), abs=1e-4)
    assert (u - outputs[:, :dim]) / 0.5 == pytest.approx(finite_differences(loss, u), abs=1e-4)


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_each_variant_learns_the_topics_and_repeats_itself(topics, options):
    first, again = (train(topics, threads=1, **options) for _ in range(2))
    assert (first.vectors == again.vectors).all()
    assert topic_purity(first) == topic_purity(train(topics, threads=2, **options)) == 1


@pytest.mark.parametrize("most_ngrams", [10**6, 9000])
def test_an_unseen_word_is_answered_from_its_subwords(serve, monkeypatch, most_ngrams):
    monkeypatch.setattr(inventory, "MOST_NGRAMS", most_ngrams)
    model = train(LEE, subwords=True, threads=1)
    ngrams = {
        f"<{w}>"[i : i + n] for w in model.words for n in range(3, 7) for i in range(len(w) + 3 - n)
    }
    assert len(model.snapshot.embeddings.subwords.ids) == min(len(ngrams), most_ngrams)
    server = serve()
    unseen = server.get("/v1/neighbors", word="Goverment").json()
    assert (unseen["word"], unseen["subwords"]) == ("goverment", True)
    assert unseen["neighbors"][0]["word"] == "government"
    batch = server.post("/v1/vectors", words=["government", "goverment", "ξψω"]).json()["results"]
    assert [(r.get("subwords"), "error" in r) for r in batch] == [
        (None, False),
        (True, False),
        (None, True),
    ]


@pytest.mark.parametrize("slots", [1 << 22, 1 << 10])
def test_phrases_are_those_that_gensim_finds_by_npmi(monkeypatch, slots):
    monkeypatch.setattr(phrases, "MOST_SLOTS", slots)
    lines = [TextRules().split(line) for line in LEE.read_text().splitlines()]
    peer = Phrases(lines, min_count=5, threshold=0.5, scoring="npmi")
    joined = [peer[line] for line in lines]
    counts = Counter(word for line in joined for word in line)
    assert counts["new_york"] > 5
    expected = [[word for word in line if counts[word] >= 5] for line in joined]
    assert read(LEE, phrases=True, min_count=5) == expected


def test_a_phrase_is_found_as_people_write_it():
    model = train(LEE, phrases=True, epochs=1)
    assert (model.vector("New York") == model.vector("new_york")).all()
    assert model.embed("New York!") == pytest.approx(model.vector("new_york"), abs=1e-6)
    assert model.embed("new\nyork") != pytest.approx(model.vector("new_york"), abs=1e-3)
    assert model.complete("New Y") == ["new_york"]


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_ids_that_share_most_of_their_ngrams_do_not_diverge(method):
    rng = np.random.default_rng(0)
    baskets = rng.integers(30, size=(6000, 1)) * 31 + rng.integers(20, size=(6000, 12))
    lines = [[f"SKU-{n:06}" for n in basket] for basket in baskets]
    model = train(lines, method=method, whole_line=True, subwords=True, epochs=3)
    assert model.info["figures"]["loss"][-1] < 2


@pytest.mark.parametrize("separator", [",", ", ", ";"])
def test_baskets_with_commas_between_their_items_are_refused(separator):
    lines = [separator.join(f"SKU-{n + i}" for i in range(3)) for n in range(50)]
    with pytest.raises(firth.InvalidInputError, match="commas or semicolons"):
        train(lines, tokenizer="whitespace")
    assert len(train(LEE, tokenizer="whitespace", epochs=1)) > 1000  # Prose has few enough.


def test_a_whole_line_ties_its_two_ends_together():
    rng = np.random.default_rng(0)
    ends = rng.integers(6, size=3000)
    baskets = [[f"A/{n}", *(f"X{i}" for i in rng.integers(50, size=14)), f"B/{n}"] for n in ends]
    model = train(baskets, whole_line=True, threads=1, epochs=5)
    inputs = model.vectors
    outputs = model.store.arrays(model.snapshot.reference, model.snapshot.manifest.training_files)
    a, b = ([model.words.index(f"{end}/{n}") for n in range(6)] for end in "AB")
    assert (inputs[a] @ outputs["contexts"][b].T).argmax(axis=1).tolist() == list(range(6))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "glove", "negative": 3}, "--negative does not apply to glove"),
        ({"method": "ppmi-svd", "epochs": 3}, "--epochs does not apply to ppmi-svd"),
        ({"method": "counts", "from_": "default"}, "--from does not apply"),
        ({"x_max": 10}, "--x-max does not apply to skipgram"),
        ({"min_n": 2}, "only with --subwords"),
        ({"whole_line": True, "window": 3}, "--window does not apply with --whole-line"),
    ],
)
def test_an_option_that_does_not_apply_is_refused(topics, options, cause):
    with pytest.raises(firth.InvalidInputError, match=cause):
        train(topics, **options)
