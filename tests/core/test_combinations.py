"""The wider queries, against gensim or plain NumPy, on the starter model's real vectors."""

import numpy as np
import pytest
from gensim.models import KeyedVectors

import firth
from tests.samples import unit

PAIRS = [("he", "she"), ("man", "woman")]


@pytest.fixture(scope="module")
def model():
    return firth.load(store=firth.store.store.STARTER_FOLDER)


@pytest.fixture(scope="module")
def peer(model):
    vectors = KeyedVectors(model.dim)
    vectors.add_vectors(model.words, model.vectors * model.snapshot.embeddings.norms[:, None])
    return vectors


@pytest.fixture(params=range(8))
def some(model, request):
    return np.random.default_rng(request.param).choice(model.words, 5, replace=False).tolist()


def same(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert [score for _, score in ours] == pytest.approx([s for _, s in theirs], abs=1e-5)


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")
def test_sums_agree_with_gensim(model, peer, some):
    a, b, c, d, _ = some
    same(model.search([(a, 2), b], [c]), peer.most_similar([(a, 2), b], [c]))
    same(model.search(negative=a), peer.most_similar(negative=[a]))
    same(model.search([a, peer[d]], [peer[b]]), peer.most_similar([a, peer[d]], [peer[b]]))
    same(model.search(vector=peer[a]), peer.similar_by_vector(peer[a]))
    same(model.search([a, b], [c], method="cosmul"), peer.most_similar_cosmul([a, b], [c]))
    same(
        model.neighbors(a, filter={"most_frequent": 500}), peer.most_similar(a, restrict_vocab=500)
    )


def test_comparisons_agree_with_gensim(model, peer, some):
    expected = peer.n_similarity(some[:2], some[2:])
    assert model.set_similarity(some[:2], some[2:]) == pytest.approx(expected, abs=1e-6)
    assert model.odd_one_out(some) == peer.doesnt_match(some)
    assert model.rank(*some[:2]) == pytest.approx(peer.rank(*some[:2]), abs=1)
    assert [model.rank(some[0], n.word) for n in model.neighbors(some[0], 5)] == [1, 2, 3, 4, 5]
    matrix = model.similarity_matrix([*some, some[0]])
    assert matrix[0, :5] == pytest.approx(1 - peer.distances(some[0], some), abs=1e-6)
    assert {*matrix.diagonal(), matrix[0, 5]} == {1}
    assert model.neighbors_batch(some) == [model.neighbors(word) for word in some]


def test_a_text_is_the_mean_of_its_known_words(model, peer):
    expected = peer.get_mean_vector(["the", "cat", "the", "dog"], None, False, post_normalize=True)
    assert model.embed("The cat,\nqqqzz the DOG!") == pytest.approx(expected, abs=1e-6)
    with pytest.raises(firth.InvalidInputError, match="Text 1 has no word"):
        model.embed(["cat", "qqqzz"])


def test_an_axis_can_be_read_and_projected_out(model, peer):
    axis = unit(sum(unit(peer[a]) - unit(peer[b]) for a, b in PAIRS))
    king, queen = model.axis(["king", "queen"], PAIRS)
    assert (king.score, queen.score) == pytest.approx(
        unit(peer[["king", "queen"]]) @ axis, abs=1e-6
    )
    assert king.score > 0 > queen.score
    flat = KeyedVectors(model.dim)
    flat.add_vectors(model.words, model.vectors - np.outer(model.vectors @ axis, axis))
    same(model.search("nurse", without_axis=PAIRS), flat.most_similar("nurse"))


def test_weat_follows_its_definition(model, peer):
    x, y = ["science", "physics", "technology"], ["poetry", "dance"]
    a, b = ["he", "man", "father"], ["she", "woman"]
    s = {w: peer.distances(w, b).mean() - peer.distances(w, a).mean() for w in x + y}
    gap = np.mean([s[w] for w in x]) - np.mean([s[w] for w in y])
    assert model.weat(x, y, a, b) == pytest.approx(gap / np.std([*s.values()], ddof=1), abs=1e-4)
    with pytest.raises(firth.InvalidInputError, match="no effect size"):
        model.weat(x, y, a, a)


def test_a_map_of_three_words_keeps_their_distances(model):
    words = ["cat", "dog", "car"]
    points, vectors = model.project(words), np.array(model.vector_batch(words))
    flat, full = (np.linalg.norm(p[:, None] - p, axis=2) for p in (points, vectors))
    assert flat == pytest.approx(full, abs=1e-5)
    assert model.project(["cat"]).tolist() == [[0, 0]]


@pytest.mark.parametrize("prefix", ["", "ca", "Inter", "zzzz", "caf"])
def test_completion_gives_the_commonest_words_first(model, prefix):
    assert model.complete(prefix, 7) == [w for w in model.words if w.startswith(prefix.lower())][:7]


def test_suggestions_put_the_fewest_edits_first(model):
    assert model.suggest("Recieve")[0] == "receive"


@pytest.mark.parametrize("options", [{}, {"method": "cosmul"}, {"without_axis": PAIRS}])
def test_every_part_of_a_filter_applies_inside_the_search(model, options):
    ranked = model.search("cat", k=len(model), **options)
    only, least = model.words[::3], ranked[300].score
    exclude = [n.word.upper() for n in ranked[:20]]
    allowed = set(only) & set(model.words[:9000]) - {n.word for n in ranked[:20]}
    expected = [n for n in ranked if n.word in allowed]
    parts = {"only": [*only, "qqqzz"], "exclude": exclude, "most_frequent": 9000}
    assert model.search("cat", k=50, filter=parts, **options) == expected[:50]
    found = model.search("cat", k=1000, filter=parts | {"min_score": least}, **options)
    assert found == [n for n in expected if n.score >= least]
    assert model.search("cat", filter={"only": []}, **options) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"positive": ["cat"], "negative": ["cat"]}, "cancels"),
        ({"positive": [("cat", 0)]}, "cancels"),
        ({"vector": np.zeros(160)}, "all zeros"),
        ({"vector": np.full(160, np.nan)}, "vector"),
        ({"vector": [1, 2, 3]}, "3 numbers, but this model's have 160"),
        ({}, "give `positive`"),
        ({"positive": [("cat", 2)], "method": "cosmul"}, "no weights"),
        ({"positive": ["cat"], "filter": {"onyl": []}}, "onyl"),
    ],
)
def test_a_search_without_meaning_is_refused(model, arguments, cause):
    with pytest.raises(firth.InvalidInputError, match=cause):
        model.search(**arguments)


def test_a_loaded_model_follows_its_lists(publish, store):
    model = publish()
    with pytest.raises(firth.UnknownListError, match="stock"):
        model.neighbors("w0", filter={"list": "stock"})
    for words in (["w1", "w2"], ["w3"]):
        firth.set_list("stock", words, store)
        assert sorted(dict(model.neighbors("w0", filter={"list": "stock"}))) == words


@pytest.mark.parametrize(("words", "cause"), [([], "no words"), (["w1\n"], "knows any")])
def test_a_list_that_would_let_nothing_through_is_refused(publish, store, words, cause):
    model = publish()
    assert firth.set_list("stock", ["w1", "unknown"], store) == {"default": 1}
    with pytest.raises(firth.InvalidInputError, match=cause):
        firth.set_list("stock", words, store)
    assert [word for word, _ in model.neighbors("w0", filter={"list": "stock"})] == ["w1"]


@pytest.mark.parametrize(
    "ask",
    [
        lambda model: model.axis(["qqq", "cat"], [("he", "zzz")]),
        lambda model: model.weat(["qqq"], ["cat"], ["he"], ["zzz", "qqq"]),
        lambda model: model.search(["qqq", "cat"], ["zzz"]),
    ],
)
def test_one_error_names_all_the_unknown_words(model, ask):
    with pytest.raises(firth.UnknownWordError, match=r"no word 'qqq'.* also lacks 'zzz'\.$"):
        ask(model)
