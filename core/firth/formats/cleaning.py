"""From a file's rows to a model's words, with a note on all that is left out or respelt."""

import re
from collections.abc import Sequence

import numpy as np

from firth.arrays import slices
from firth.embeddings import Embeddings
from firth.errors import quoted
from firth.formats.incoming import Incoming, Rows
from firth.text import TextRules

_ODD_BYTE = re.compile("[\udc80-\udcff]")
_BEYOND_ASCII = re.compile("[^\0-\x7f\udc80-\udcff]")


def examples(words: Sequence[str]) -> str:
    return ", ".join(map(quoted, words[:3])) + (", ..." if len(words) > 3 else "")


def cleaned(file: Incoming, rows: Rows) -> Embeddings:
    """Take over the rows' memory, and keep each word's first vector that has a direction."""
    words, vectors = rows.words, rows.vectors
    step = max(100_000 // vectors.shape[1], 1)
    kept = np.empty(len(words), bool)
    for part in slices(len(words), step):
        if not (finite := np.isfinite(vectors[part]).all(axis=1)).all():
            row = part.start + int(finite.argmin())
            raise file.refusal(
                f"has a number that is not finite in row {row + 1:,}, the vector of "
                f"{quoted(words[row])}. Correct or remove the row."
            )
        kept[part] = vectors[part].any(axis=1)
    zeros = [words[row] for row in np.flatnonzero(~kept).tolist() if words[row]]
    unnamed = words.count("")
    repeats = []
    seen = {""}
    for row, word in enumerate(words):
        if word in seen:
            repeats += [word] if word and kept[row] else []
            kept[row] = False
        elif kept[row]:
            seen.add(word)
    del seen
    if unnamed:
        file.notes.append(f"Left out {unnamed:,} row(s) that no word names.")
    for left_out, why in [
        (zeros, "whose vector is all zeros, and so has no direction"),
        (repeats, "that repeat an earlier word, whose first vector is kept"),
    ]:
        if left_out:
            file.notes.append(f"Left out {len(left_out):,} row(s) {why}: {examples(left_out)}")
    if not kept.any():
        raise file.refusal("has no row with both a word and a vector other than zeros.")
    if not kept.all():
        ids = np.flatnonzero(kept)
        for part in slices(len(ids), step):  # Rows only move up, so none is overwritten unread.
            vectors[part] = vectors[ids[part]]
        words, vectors = [words[row] for row in ids.tolist()], vectors[: len(ids)]
    _escape_odd_bytes(file, words)
    if any(map(_ODD_BYTE.search, rows.dimensions or ())):
        raise file.refusal(
            f"has a header that is not {file.encoding} text. Name its encoding, as in "
            "--encoding latin-1."
        )
    rules = TextRules(keep_case=True) if file.settings.keep_case else TextRules.guessed_from(words)
    return Embeddings.of(
        words, vectors, rules, copy=False, subwords=rows.subwords, dimensions=rows.dimensions
    )


def _escape_odd_bytes(file: Incoming, words: list[str]) -> None:
    """word2vec cuts long words inside a character. Such a word is kept, apart from all others."""
    foreign = [row for row, word in enumerate(words) if not word.isascii()]
    odd = [row for row in foreign if _ODD_BYTE.search(words[row])]
    if not odd:
        return
    escaped = [_ODD_BYTE.sub(lambda m: f"\\x{ord(m[0]) & 0xFF:02x}", words[row]) for row in odd]
    sound = sum(_BEYOND_ASCII.search(words[row]) is not None for row in foreign)
    if sound < len(odd) and not file.settings.encoding:
        raise file.refusal(
            f"has words that are not UTF-8 text: {examples(escaped)}. Name their encoding, as in "
            "--encoding latin-1, or pass --encoding utf-8 to keep them with the odd bytes escaped."
        )
    taken = set(words)
    for row, word in zip(odd, escaped, strict=True):
        while word in taken:
            word += "\\"
        taken.add(word)
        words[row] = word
    file.notes.append(
        f"Escaped the bytes that are not {file.encoding} in {len(odd):,} word(s): "
        f"{examples([words[row] for row in odd])}"
    )
