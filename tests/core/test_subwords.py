import struct
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import ft_ngram_hashes, load_facebook_vectors
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.subwords import Ngrams, Subwords
from tests.samples import unit
from tests.vector_files import raw, read

UNSEEN = ["landladies", "Rejection", "хозяюшка", "který-koli", "東京🙂"]


@given(st.lists(st.text(), max_size=5), st.integers(1, 4), st.integers(0, 7))
def test_ngrams_hash_as_gensims_do(words, min_n, max_n):
    ngrams = Ngrams(min_n=min_n, max_n=max_n, buckets=2_000_000)
    starts, buckets = ngrams.hashed([word.encode() for word in words])
    assert len(starts) == len(words) + 1
    for word, start, end in zip(words, starts, starts[1:], strict=False):
        assert sorted(buckets[start:end]) == sorted(ft_ngram_hashes(word, min_n, max_n, 2_000_000))


def test_a_bucket_that_is_not_stored_counts_as_zero():
    buckets = ft_ngram_hashes("oak", 3, 3, 1000)
    ids = np.array(sorted(buckets)[:2], np.int32)
    subwords = Subwords(Ngrams(min_n=3, max_n=3, buckets=1000), ids, np.eye(2, dtype=np.float32))
    np.testing.assert_allclose(subwords.vector("oak"), [1 / 3, 1 / 3])
    assert not subwords.vector("tin").any()


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("lee_fasttext.bin", "utf-8"),
        ("lee_fasttext_new.bin", "utf-8"),
        ("crime-and-punishment.bin", "utf-8"),
        ("non_ascii_fasttext.bin", "utf-8"),
        ("toy-model.bin", "utf-8"),
        ("toy-model-pretrained.bin", "utf-8"),
        ("cp852_fasttext.bin", "cp852"),
    ],
)
def test_fasttext_models_give_gensims_vectors_for_seen_and_unseen_words(name, encoding, store):
    theirs = load_facebook_vectors(datapath(name), encoding=encoding)
    model = firth.import_file(datapath(name), store=store, encoding=encoding, keep_case=True)
    assert model.words == [word for word in theirs.index_to_key if word]
    # gensim gives n-grams to the line end, and hashes words as UTF-8; fastText does neither.
    seen = [w for w in model.words if w != "</s>" and (w.isascii() or encoding == "utf-8")]
    for word in seen + UNSEEN:
        np.testing.assert_allclose(model.vector(word) * model.norm(word), theirs[word], atol=2e-6)
    cosines = unit([theirs[word] for word in model.words]) @ unit(theirs[UNSEEN[0]])
    assert model.neighbors(UNSEEN[0], 1)[0].score == pytest.approx(cosines.max(), abs=1e-2)
    assert UNSEEN[0] not in model


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("lee_fasttext", None),
        ("crime-and-punishment", None),
        ("pang_lee_polarity_fasttext", "latin-1"),
    ],
)
def test_a_bin_gives_the_vectors_that_fasttext_itself_wrote(name, encoding):
    theirs = KeyedVectors.load_word2vec_format(datapath(f"{name}.vec"), encoding=encoding or "utf8")
    embeddings, _ = read(datapath(f"{name}.bin"), encoding=encoding)
    assert list(embeddings.vocabulary) == theirs.index_to_key
    np.testing.assert_allclose(raw(embeddings), theirs.vectors, rtol=1e-4, atol=1e-6)


def test_a_limit_keeps_the_subwords():
    whole, few = (read(datapath("lee_fasttext_new.bin"), limit=limit)[0] for limit in (None, 5))
    assert np.array_equal(few.vectors, whole.vectors[:5])
    assert np.array_equal(few.term("landladies").vector, whole.term("landladies").vector)
    assert few.term("landladies").id == -1


@pytest.mark.parametrize("word", ["a" * 1_000_000, "a\ud800"], ids=["huge", "not Unicode"])
def test_what_cannot_be_a_word_is_unknown(word):
    with pytest.raises(firth.UnknownWordError):
        read(datapath("toy-model.bin"))[0].term(word)


def test_a_quantised_model_is_refused_by_name():
    content = bytearray(Path(datapath("toy-model.bin")).read_bytes())
    theirs = load_facebook_vectors(datapath("toy-model.bin"))
    shape = struct.pack("<2q", len(theirs) + theirs.bucket, theirs.vector_size)
    content[content.index(b"\0" + shape)] = 1
    with pytest.raises(firth.InvalidInputError, match=r"\.ftz.*print-word-vectors"):
        read(bytes(content))
