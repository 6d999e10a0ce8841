"""A corpus as a temporary file of word ids, which every epoch reads again."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from firth.arrays import Array, Ids, slices
from firth.errors import FirthError, InvalidInputError
from firth.parallel import ordered_map
from firth.progress import Progress, Step
from firth.text import TextRules
from firth_trainer.corpus.lexicon import Lexicon
from firth_trainer.corpus.runs import END
from firth_trainer.corpus.sources import Input, Text, open_input
from firth_trainer.jit import kernel
from firth_trainer.settings import TrainingSettings

_DROPPED = -2
_ID_BYTES = 4


@dataclass(frozen=True)
class IdFile:
    """An unnamed file of int32 ids. It is read, not mapped, so that it takes no memory."""

    file: BinaryIO

    def __len__(self) -> int:
        return os.fstat(self.file.fileno()).st_size // _ID_BYTES

    def read(self, part: slice) -> Array:
        ids = np.empty(part.stop - part.start, np.int32)
        os.preadv(self.file.fileno(), [ids.data], part.start * _ID_BYTES)
        return ids

    def append(self, ids: Array) -> None:
        try:
            self.file.write(ids.data)
            self.file.flush()
        except OSError as error:
            raise FirthError(
                f"Cannot write the encoded corpus to {tempfile.gettempdir()}: {error.strerror}. "
                "It takes 4 bytes a word; set TMPDIR to a folder with room."
            ) from error


@dataclass(frozen=True)
class Corpus:
    """The words that are kept, commonest first, and the text in their ids."""

    words: list[str]
    counts: Ids
    ids: IdFile
    rules: TextRules
    sources: list[str]
    words_read: int


@contextmanager
def encode(text: Text, settings: TrainingSettings, progress: Progress) -> Iterator[Corpus]:
    """Read the text once. The file of ids lasts as long as the `with` block."""
    source = open_input(text, settings.rules, settings.encoding)
    lexicon = Lexicon(_rules_for(source, settings))
    if source.word_lists is None:
        encoded = lexicon.encode_text(source.blocks, settings.thread_count)
    elif lexicon.rules.tokenizer == "words":
        lines = open_input(map(" ".join, source.word_lists), lexicon.rules, "utf-8")
        encoded = lexicon.encode_text(lines.blocks, settings.thread_count)
    else:
        encoded = lexicon.encode_lists(source.word_lists)
    with tempfile.TemporaryFile() as file:
        ids, written = IdFile(file), 0
        for block, size in encoded:
            ids.append(block)
            written += len(block)
            # A compressed file turns out longer than it looked.
            total = source.size if source.size and size <= source.size + len(source.names) else None
            progress(Step("Reading", size, total, words=written))
        words, counts = lexicon.words(), lexicon.counts()
        kept = _frequent(counts, settings.min_count)
        _renumber(ids, kept, len(words), settings.thread_count)
        corpus = Corpus(
            words=[words[i] for i in kept.tolist()],
            counts=counts[kept],
            ids=ids,
            rules=lexicon.rules,
            sources=source.names,
            words_read=int(counts.sum()),
        )
        del words, lexicon, encoded
        progress(f"Read {corpus.words_read:,} words; the vocabulary has {len(kept):,}.")
        yield corpus


def _rules_for(source: Input, settings: TrainingSettings) -> TextRules:
    """Lists of words are taken as they are, unless the caller chose a tokenizer."""
    if source.word_lists is not None and "tokenizer" not in settings.model_fields_set:
        return TextRules(tokenizer="whitespace")
    return settings.rules


def _frequent(counts: Ids, min_count: int) -> Ids:
    if not counts.any():
        raise InvalidInputError("The corpus is empty: it has no words.")
    kept = np.flatnonzero(counts >= min_count)
    if len(kept) < 2:
        raise InvalidInputError(
            f"{'Only one' if len(kept) else 'No'} word occurs at least {min_count} times among "
            f"the corpus's {counts.sum():,}. Lower --min-count, or add text."
        )
    return kept[np.argsort(-counts[kept], kind="stable")]


def _renumber(ids: IdFile, kept: Ids, seen: int, threads: int) -> None:
    """Rewrite the file in place, with the kept words' final ids and without the others."""
    final = np.full(seen + 1, _DROPPED, np.int32)
    final[kept], final[END] = np.arange(len(kept)), END

    def translate(part: slice) -> tuple[Array, bool]:
        block = ids.read(part)
        size, pairs = _translate(block, final)
        return block[:size], pairs > 0

    has_pairs, last = False, END
    parts = slices(len(ids), 1 << 19)
    ids.file.seek(0)
    for block, paired in ordered_map(translate, parts, threads):
        if block.size:
            ids.append(block[1:] if block[0] == last == END else block)
            last = block[-1]
        has_pairs |= paired
    ids.file.truncate()
    if not has_pairs:
        raise InvalidInputError(
            "No line has two words of the vocabulary, and a window never crosses a line, so there "
            "are no pairs to learn from. Put a sentence, a paragraph or a basket on each line."
        )


@kernel
def _translate(ids: Array, final: Array) -> tuple[int, int]:
    size = pairs = 0
    for old in ids:
        ids[size] = word = final[old]
        # One line end in a row, so that CRLF and empty lines change nothing.
        size += (word != _DROPPED) & ((word != END) | (size == 0 or ids[size - 1] != END))
    for position in range(1, size):
        pairs += (ids[position - 1] | ids[position]) >= 0
    return size, pairs
