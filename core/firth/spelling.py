"""Suggestions for a word that the vocabulary lacks."""

from collections import defaultdict

from rapidfuzz import process
from rapidfuzz.distance import OSA

from firth.vocabulary import Vocabulary

COMMON_WORDS = 20_000
REACH = 60
LONGEST = 64


class Speller:
    """Finds words within two edits, at a cost that does not grow with the vocabulary.

    It tries the commonest words, and those that sort next to the misspelt word by its start or
    by its end: a typing error leaves one of the two intact.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._common: dict[int, tuple[list[str], list[int]]] = defaultdict(lambda: ([], []))
        for word_id in range(min(len(vocabulary), COMMON_WORDS)):
            word = vocabulary[word_id]
            words, ids = self._common[len(word)]
            words.append(word)
            ids.append(word_id)

    def suggest(self, word: str, count: int) -> list[str]:
        """Return up to `count` words: the fewest edits first, then the commonest."""
        if len(word) > LONGEST:
            return []
        edits = 1 if len(word) < 5 else 2
        nearby = self._vocabulary.spelt_like(word, REACH)
        groups = [([self._vocabulary[i] for i in nearby], nearby)]
        lengths = range(len(word) - edits, len(word) + edits + 1)
        groups += [self._common[length] for length in lengths if length in self._common]
        matches = {
            (distance, ids[place], match)
            for words, ids in groups
            for match, distance, place in process.extract(
                word, words, scorer=OSA.distance, score_cutoff=edits, limit=None
            )
        }
        return [match for _, _, match in sorted(matches)[:count]]
