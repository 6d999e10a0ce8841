"""The rules by which text becomes words, in training and in queries alike."""

from collections.abc import Sequence
from typing import Literal, Self, TypeAlias
from unicodedata import normalize

import regex
from pydantic import BaseModel

Tokenizer: TypeAlias = Literal["words", "whitespace"]

LINE_END = "\n"
JOINER = "_"

# Python's \w leaves out marks, and so cuts Hindi and Thai words at their vowel signs. The two
# zero-width joiners stand inside Persian and Indic words, and the soft hyphen inside any.
_WORD = r"[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*(?:[\u200c\u200d\u00ad][\p{L}\p{M}]+)*"
# Only ASCII spaces separate: real vocabularies have words with U+00A0 and U+0085 in them.
_TOKEN = r"[^ \t\n\r\v\f]+"
_PATTERNS = {"words": regex.compile(_WORD + r"|\n"), "whitespace": regex.compile(_TOKEN + r"|\n")}

# More letters in a row than a word has, in the scripts that are written without spaces.
_UNSPLIT = regex.compile(
    r"(?:[\p{Han}\p{Hiragana}][\p{Katakana}ー]*){8}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{24}"
)


class TextRules(BaseModel, frozen=True):
    """How a model's corpus was split."""

    tokenizer: Tokenizer = "words"
    keep_case: bool = False
    phrases: bool = False
    """Whether words that belong together were joined, as in new_york."""

    @classmethod
    def guessed_from(cls, words: Sequence[str]) -> Self:
        """For vectors from elsewhere: fold case if under 1% of the words have capitals."""
        capitalised = sum(word != word.lower() for word in words)
        return cls(keep_case=capitalised * 100 >= len(words))

    @property
    def folds_case(self) -> bool:
        return self.tokenizer == "words" and not self.keep_case

    def fold(self, word: str) -> str:
        """Spell a word as these rules would have stored it."""
        if self.tokenizer == "whitespace":
            return word
        word = word.replace("\u00ad", "")
        return normalize("NFC", word.lower() if self.folds_case else word)

    def split(self, text: str) -> list[str]:
        """Return the words of a text, with LINE_END for each line feed."""
        pattern = _PATTERNS[self.tokenizer]
        if len(text) < 1 << 17:
            found = pattern.findall(text, concurrent=False)
        else:  # One long call would hold the GIL, and stall the service.
            found = [match[0] for match in pattern.finditer(text, concurrent=False)]
        # Folding after the split keeps a word's spelling (a final sigma) apart from its context.
        return self.fold(" ".join(found)).split(" ") if found else []

    def as_text(self, word: str) -> str:
        """Spell a stored word as it stands in text."""
        return word.replace(JOINER, " ") if self.phrases else word

    def separates(self, character: str) -> bool:
        """Say whether a character always ends a word."""
        return len(self.split(f"a{character}a")) > 1


def is_unsplit(word: str) -> bool:
    """Say whether a "word" is really a clause in a script that has no spaces."""
    return _UNSPLIT.search(word, concurrent=False) is not None
