"""Notice a corpus whose words the tokenizer does not find."""

from itertools import filterfalse
from typing import NamedTuple

from firth.errors import InvalidInputError, quoted
from firth.text import TextRules, is_unsplit

# The share of the bytes that misfits may have. In prose, tokens with a comma have about a tenth.
_MOST = {"words": 0.2, "whitespace": 0.3}


class Misfits(NamedTuple):
    """Of `read` bytes of text, `size` were in tokens that are probably not words."""

    rules: TextRules
    read: int
    size: int
    example: str


def misfits_among(tokens: list[str], rules: TextRules) -> list[str]:
    if rules.tokenizer == "words":
        return [t for t in filterfalse(str.isascii, tokens) if len(t) > 7 and is_unsplit(t)]
    return [t for t in tokens if ("," in t or ";" in t) and len(t) > 1]


def check_splitting(*parts: Misfits) -> None:
    """Judge the parts of one corpus together."""
    worst = max(parts, key=lambda part: part.size)
    tokenizer, example = worst.rules.tokenizer, quoted(worst.example)
    if sum(part.size for part in parts) <= _MOST[tokenizer] * sum(part.read for part in parts):
        return
    if tokenizer == "words":
        raise InvalidInputError(
            "Much of this corpus is in a script that puts no spaces between words, such as "
            f"{example}. Split it first (jieba for Chinese, MeCab or Sudachi for Japanese, "
            "PyThaiNLP for Thai), with a space between words."
        )
    raise InvalidInputError(
        f"Much of this corpus has commas or semicolons in its tokens, as in {example}, but only "
        "spaces and tabs separate them. Replace those first: tr ',;\"' ' ' < FILE | firth train -"
    )
