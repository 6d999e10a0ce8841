"""A model's words, in flat arrays that load at once however many there are."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from heapq import merge
from itertools import pairwise
from typing import Self

import numpy as np

from firth.arrays import Arrays, Mask
from firth.errors import InvalidInputError, quoted
from firth.text import JOINER, TextRules

SIGNPOST_GAP = 16


class Vocabulary:
    """Distinct words and their ids, commonest first.

    A dict of millions of words takes seconds to build, with the GIL held, and several times the
    words' size. These arrays are mapped from disk and searched by bisection instead:

    words          all the words' UTF-8 bytes, end to end
    word_offsets   where each word starts, and where the last one ends
    by_prefix      the ids in the order of the words
    by_suffix      the ids in the order of the words spelt backwards
    not_nfc        the ids of the few words that are not in Unicode's composed form
    """

    ARRAYS = ("words", "word_offsets", "by_prefix", "by_suffix", "not_nfc")

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = {name: arrays[name] for name in self.ARRAYS}
        # A memoryview gives up its items several times as fast as an array does.
        self._bytes, self._offsets, self._by_prefix, self._by_suffix, self._not_nfc = (
            array.data for array in self.arrays.values()
        )

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        if len(set(words)) != len(words) or "" in words:
            raise InvalidInputError("The words of a model must be distinct, and none empty.")
        try:
            text = "".join(words).encode()
        except UnicodeEncodeError as error:
            word = next(word for word in words if error.object[error.start] in word)
            raise InvalidInputError(f"The word {quoted(word)} is not Unicode.") from error
        # Arrays of references sort without a Python integer for each word, which saves memory.
        forwards = np.array(words, object)
        backwards = np.fromiter((word[::-1] for word in words), object, len(words))
        lengths = np.fromiter((len(word.encode()) for word in words), np.int64, len(words))
        irregular = [i for i, w in enumerate(words) if not unicodedata.is_normalized("NFC", w)]
        return cls(
            {
                "words": np.frombuffer(text, np.uint8),
                "word_offsets": np.append(0, lengths.cumsum()),
                "by_prefix": forwards.argsort(kind="stable").astype(np.int32),
                "by_suffix": backwards.argsort(kind="stable").astype(np.int32),
                "not_nfc": np.array(irregular, np.int32),
            }
        )

    def __len__(self) -> int:
        return len(self._by_prefix)

    def __getitem__(self, word_id: int) -> str:
        return str(self._bytes[self._offsets[word_id] : self._offsets[word_id + 1]], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def find(self, word: str) -> int | None:
        """Return the id of a word as given, or else of a canonical equivalent."""
        found = self._find_exactly(word)
        if found is None and (composed := unicodedata.normalize("NFC", word)) != word:
            found = self._find_exactly(composed)
            word = composed
        return self._by_composed_form.get(word) if found is None else found

    def look_up(self, word: str, rules: TextRules) -> int | None:
        """Find a word as given, or else in the form that a model's text rules give it."""
        found = self.find(word)
        if found is None and (folded := rules.fold(word)) != word:
            found = self.find(folded)
        if found is None and rules.phrases and len(parts := rules.split(word[:999])) > 1:
            return self.find(JOINER.join(parts))
        return found

    def mask(self, words: Collection[str], rules: TextRules) -> Mask:
        """Mark those of the words that can be looked up."""
        mask = np.zeros(len(self), np.bool_)
        left = set(words)
        if len(left) > len(self) / 8:  # Then one pass is quicker than a bisection for each.
            for word_id, word in enumerate(self):
                if word in left:
                    mask[word_id] = True
                    left.remove(word)
        mask[[found for word in left if (found := self.look_up(word, rules)) is not None]] = True
        return mask

    def count_shared(self, other: Self) -> int:
        """Count the words that both have, in one walk through the two sorted orders."""
        in_order = (map(each.__getitem__, each._by_prefix) for each in (self, other))
        return sum(a == b for a, b in pairwise(merge(*in_order)))

    def spelt_like(self, word: str, reach: int) -> list[int]:
        """Return the ids that stand within `reach` of a word, sorted by its start and its end."""
        start = self._place(word)
        end = bisect_left(self._by_suffix, word[::-1], key=lambda i: self[i][::-1])
        return [
            *self._by_prefix[max(start - reach, 0) : start + reach],
            *self._by_suffix[max(end - reach, 0) : end + reach],
        ]

    def starting_with(self, prefix: str, count: int) -> list[int]:
        """Return the ids of the commonest words that start with a prefix, in no order."""
        end = bisect_right(self._by_prefix, prefix, key=lambda i: self[i][: len(prefix)])
        ids = self.arrays["by_prefix"][self._place(prefix) : end]
        commonest: list[int] = (np.partition(ids, count) if count < len(ids) else ids)[
            :count
        ].tolist()
        return commonest

    def _place(self, word: str) -> int:
        end = bisect_left(self._signposts, word) * SIGNPOST_GAP
        between = max(end - SIGNPOST_GAP + 1, 0), min(end, len(self._by_prefix))
        return bisect_left(self._by_prefix, word, *between, key=self.__getitem__)

    def _find_exactly(self, word: str) -> int | None:
        place = self._place(word)
        if place < len(self) and self[self._by_prefix[place]] == word:
            return self._by_prefix[place]
        return None

    @cached_property
    def _signposts(self) -> list[str]:
        """Some of the sorted words, already decoded, which spare a bisection most of its steps."""
        return [self[word_id] for word_id in self._by_prefix[::SIGNPOST_GAP]]

    @cached_property
    def _by_composed_form(self) -> dict[str, int]:
        ids = self._not_nfc.tolist()[::-1]  # Of two equivalents, the commoner is written last.
        return {unicodedata.normalize("NFC", self[i]): i for i in ids}
