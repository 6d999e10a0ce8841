"""The one value that flows from every trainer and importer to the store."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from firth.arrays import Array, Arrays, Floats, Mask, normalize, unit
from firth.errors import InvalidInputError, UnknownWordError, quoted
from firth.spelling import Speller
from firth.subwords import Ngrams, Subwords
from firth.text import JOINER, LINE_END, TextRules
from firth.vocabulary import Vocabulary


class Term(NamedTuple):
    """A word as the model knows it. One that was made from subwords has the id -1."""

    word: str
    id: int
    vector: Floats
    norm: float


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Words, their unit vectors, and the lengths that those vectors had before."""

    vocabulary: Vocabulary
    vectors: Floats
    norms: Floats
    rules: TextRules
    training: Arrays = field(default_factory=dict)
    """What only further training needs, such as word counts. The service never fetches it."""
    subwords: Subwords | None = None
    dimensions: Sequence[str] | None = None
    """The name of each column, where the columns have a meaning, as in a table of counts."""

    @classmethod
    def of(
        cls,
        words: Sequence[str],
        vectors: ArrayLike,
        rules: TextRules | None = None,
        training: Arrays | None = None,
        *,
        copy: bool = True,
        subwords: Subwords | None = None,
        dimensions: Sequence[str] | None = None,
    ) -> Self:
        """Normalise raw vectors. With `copy=False`, a float32 matrix is scaled in place."""
        vectors = np.array(vectors, np.float32, order="C", copy=copy or None)
        if vectors.ndim != 2 or len(vectors) != len(words) or not vectors.size:
            raise InvalidInputError(
                f"{len(words):,} words need one vector each, but the shape is {vectors.shape}."
            )
        with np.errstate(invalid="ignore", over="ignore"):
            norms = normalize(vectors)
        unusable = np.flatnonzero(~np.isfinite(norms) | (norms == 0))
        if unusable.size:
            raise InvalidInputError(
                f"The vector of {quoted(words[unusable[0]])} has no direction: "
                "it is all zeros, or not finite."
            )
        if dimensions is not None and len(dimensions) != vectors.shape[1]:
            raise InvalidInputError(
                f"{vectors.shape[1]:,} dimensions need one name each, not {len(dimensions):,}."
            )
        rules = rules or TextRules()
        return cls(
            Vocabulary.of(words), vectors, norms, rules, training or {}, subwords, dimensions
        )

    @classmethod
    def from_arrays(
        cls,
        arrays: Arrays,
        rules: TextRules,
        ngrams: Ngrams | None = None,
        dimensions: Sequence[str] | None = None,
    ) -> Self:
        vectors = arrays["vectors"]
        if vectors.dtype != np.float32:
            vectors = unit(vectors)
            vectors.flags.writeable = False
        subwords = Subwords.from_arrays(ngrams, arrays) if ngrams else None
        return cls(Vocabulary(arrays), vectors, arrays["norms"], rules, {}, subwords, dimensions)

    def arrays(self) -> dict[str, Array]:
        """Return all that queries need, by name."""
        arrays = {**self.vocabulary.arrays, "vectors": self.vectors, "norms": self.norms}
        return arrays | (self.subwords.arrays() if self.subwords else {})

    @property
    def dim(self) -> int:
        return int(self.vectors.shape[1])

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.vocabulary)

    def find(self, word: str) -> int | None:
        return self.vocabulary.look_up(word, self.rules)

    def mask(self, words: Collection[str]) -> Mask:
        return self.vocabulary.mask(words, self.rules)

    def ids_in(self, text: str, find: Callable[[str], int | None]) -> Iterator[int]:
        """Yield a text's known words, split as the corpus was. `find` may be a cached `find`."""
        words = [*self.rules.split(text), LINE_END]
        position = 0
        while position < len(words) - 1:
            pair = words[position : position + 2]
            phrase = (
                find(JOINER.join(pair)) if self.rules.phrases and LINE_END not in pair else None
            )
            found = find(pair[0]) if phrase is None and pair[0] != LINE_END else phrase
            position += 1 if phrase is None else 2
            if found is not None:
                yield found

    def known_term(self, word: str) -> Term | None:
        """Look a word up in the vocabulary, or else make it from its subwords."""
        found = self.find(word)
        if found is not None:
            return Term(self.vocabulary[found], found, self.vectors[found], self.norms.item(found))
        if self.subwords and (made := self.subwords.vector(self.rules.fold(word))).any():
            norm = normalize(made[None]).item()
            return Term(self.rules.fold(word), -1, made, norm)
        return None

    def term(self, word: str) -> Term:
        if term := self.known_term(word):
            return term
        raise self._lacking(word)

    def terms(self, words: Sequence[str]) -> list[Term]:
        """Look all the words up, or else name all that are unknown."""
        terms = [*map(self.known_term, words)]
        if unknown := dict.fromkeys(w for w, t in zip(words, terms, strict=True) if t is None):
            raise self._lacking(*unknown)
        return [term for term in terms if term]

    def suggest(self, word: str, count: int) -> list[str]:
        return self._speller.suggest(self.rules.fold(word), count)

    def _lacking(self, word: str, *others: str) -> UnknownWordError:
        return UnknownWordError.of(word, self.suggest(word, 5), others)
