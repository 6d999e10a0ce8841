import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth import InvalidInputError
from firth.spelling import COMMON_WORDS, Speller
from firth.vocabulary import Vocabulary


@given(st.lists(st.text(min_size=1), min_size=1, unique=True), st.text())
def test_any_unicode_words_keep_their_ids(words, other):
    vocabulary = Vocabulary.of(words)
    assert list(vocabulary) == words
    assert [vocabulary.find(word) for word in words] == list(range(len(words)))
    composed = {unicodedata.normalize("NFC", word) for word in words}
    assert (vocabulary.find(other) is not None) == (unicodedata.normalize("NFC", other) in composed)


@pytest.mark.parametrize(
    ("stored", "typed"), [("é", "e\u0301"), ("e\u0301", "é"), ("\u095b", "\u091c\u093c")]
)
def test_canonical_equivalents_are_found(stored, typed):
    assert Vocabulary.of(["a", stored]).find(typed) == 1


@pytest.mark.parametrize("words", [["a", "a"], ["a", ""], ["\ud800"]])
def test_repeated_empty_and_broken_words_are_refused(words):
    with pytest.raises(InvalidInputError):
        Vocabulary.of(words)


@pytest.mark.parametrize("typo", ["xylophnoe", "zylophone", "xlophone", "xylophones"])
def test_a_rare_word_is_suggested_wherever_the_typo_falls(typo):
    words = [f"filler{i}" for i in range(COMMON_WORDS + 5000)] + ["xylophone"]
    assert Speller(Vocabulary.of(words)).suggest(typo, 5) == ["xylophone"]


def test_shared_words_are_counted():
    ours, theirs = ["b", "a", "é", "zz", "🙂"], ["🙂", "z", "a", "e"]
    assert Vocabulary.of(ours).count_shared(Vocabulary.of(theirs)) == len({*ours} & {*theirs})
