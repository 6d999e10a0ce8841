"""From text to a vocabulary, and a file of ids that every epoch reads again."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firth.arrays import Array, Ids
from firth.errors import InvalidInputError
from firth.progress import Progress, Step
from firth.text import TextRules
from firth_trainer.corpus.id_file import IdFile
from firth_trainer.corpus.lexicon import Lexicon
from firth_trainer.corpus.misfits import check_splitting
from firth_trainer.corpus.phrases import join_phrases
from firth_trainer.corpus.runs import END
from firth_trainer.corpus.sources import Input, Text, open_input
from firth_trainer.earlier import Earlier
from firth_trainer.jit import kernel
from firth_trainer.settings import TrainingSettings

_DROPPED = -2
_FIRST_CHECK_BYTES = 1 << 23


@dataclass(frozen=True)
class Counted:
    """The words that are kept, commonest first."""

    words: list[str]
    counts: Ids
    """In this text alone, so an earlier model's words may have none."""
    rules: TextRules
    sources: list[str]
    words_read: int
    earlier: Earlier | None

    @cached_property
    def earlier_rows(self) -> Ids:
        """Where each of the earlier model's words stands among these."""
        if self.earlier is None:
            return np.zeros(0, np.int64)
        row_of = {word: row for row, word in enumerate(self.words)}
        return np.fromiter(map(row_of.__getitem__, self.earlier.counts), np.int64)

    @cached_property
    def counts_in_all(self) -> Ids:
        """With those of the text that the earlier model saw."""
        counts = self.counts.copy()
        if self.earlier:
            counts[self.earlier_rows] += [*self.earlier.counts.values()]
        return counts

    @property
    def summary(self) -> str:
        return f"Read {self.words_read:,} words; the vocabulary has {len(self.words):,}."


@dataclass(frozen=True)
class Corpus(Counted):
    """With the text, in those words' ids."""

    ids: IdFile


@contextmanager
def encode(
    text: Text, settings: TrainingSettings, progress: Progress, earlier: Earlier | None = None
) -> Iterator[Corpus]:
    """Read the text once. The file of ids lasts as long as the `with` block."""
    source = open_input(text, settings.rules, settings.encoding)
    rules, known = _rules_for(source, settings), earlier.counts if earlier else {}
    with closing(IdFile()) as ids:
        lexicon, next_check = Lexicon(rules), _FIRST_CHECK_BYTES
        for step in write_ids(source, lexicon, ids, settings.thread_count):
            progress(step)
            if lexicon.read > next_check:
                check_splitting(lexicon.misfits())
                next_check *= 2
        check_splitting(lexicon.misfits())
        words, counts = lexicon.words(), lexicon.counts()
        del lexicon
        words_read = int(counts.sum())
        if settings.phrases and words_read:
            progress(Step("Finding phrases"))
            words, counts = join_phrases(ids, words, counts, settings, known)
        words, counts, final = choose_vocabulary(words, counts, settings.min_count, known)
        if not renumber(ids, final, settings.thread_count):
            raise no_pairs()
        corpus = Corpus(words, counts, rules, source.names, words_read, earlier, ids)
        progress(corpus.summary)
        yield corpus


def _rules_for(source: Input, settings: TrainingSettings) -> TextRules:
    """Lists of words are taken as they are, unless the caller chose a tokenizer."""
    if source.word_lists is not None and "tokenizer" not in settings.model_fields_set:
        return settings.rules.model_copy(update={"tokenizer": "whitespace"})
    return settings.rules


def write_ids(source: Input, lexicon: Lexicon, ids: IdFile, threads: int) -> Iterator[Step]:
    """Write the text with ids in order of first appearance, a block at each step."""
    rules, written = lexicon.rules, 0
    if source.word_lists is None:
        encoded = lexicon.encode_text(source.blocks, threads)
    elif rules.tokenizer == "words":
        lines = ("".join(f"{word} " for word in words) + " " for words in source.word_lists)
        encoded = lexicon.encode_text(open_input(lines, rules, "utf-8").blocks, threads)
    else:
        encoded = lexicon.encode_lists(source.word_lists)
    for block in encoded:
        ids.append(block)
        written, size = written + len(block), lexicon.read
        # A compressed file turns out longer than it looked.
        total = source.size if source.size and size <= source.size + len(source.names) else None
        yield Step("Reading", size, total, words=written)


def choose_vocabulary(
    words: list[str], counts: Ids, min_count: int, known: dict[str, int]
) -> tuple[list[str], Ids, Array]:
    """Keep the frequent words and the `known` ones, in the order of their counts in all.

    Also return each old id's final id.
    """
    if not counts.any():
        raise InvalidInputError("The corpus is empty: it has no words.")
    # Where each kept word stands among `words`: END for a known one that this text lacks.
    places = dict.fromkeys(known, END)
    places.update(
        (word, place) for place, word in enumerate(words if known else ()) if word in known
    )
    places.update((words[place], place) for place in np.flatnonzero(counts >= min_count).tolist())
    kept, old_ids = list(places), np.fromiter(places.values(), np.int64, len(places))
    counts_here = np.append(counts, 0)[old_ids]
    if (usable := np.count_nonzero(counts_here)) < 2:
        raise InvalidInputError(
            f"{'Only one' if usable else 'No'} word occurs at least {min_count} times among "
            f"the corpus's {counts.sum():,}. Lower --min-count, or add text."
        )
    in_all = counts_here.copy()
    in_all[: len(known)] += np.fromiter(known.values(), np.int64)
    order = np.argsort(-in_all, kind="stable")
    final = np.full(len(words) + 1, _DROPPED, np.int32)
    final[old_ids[order]] = np.arange(len(order))
    final[END] = END
    return [kept[place] for place in order.tolist()], counts_here[order], final


def renumber(ids: IdFile, final: Array, threads: int) -> bool:
    """Rewrite the file with the final ids, and say whether any line still has two words."""
    paired = []

    def translate(block: Array) -> Array:
        size, pairs = _translate(block, final)
        paired.append(pairs)
        return block[:size]

    ids.rewrite(translate, threads)
    return any(paired)


def no_pairs() -> InvalidInputError:
    return InvalidInputError(
        "No line has two words of the vocabulary, and a window never crosses a line, so there "
        "are no pairs to learn from. Put a sentence, a paragraph or a basket on each line."
    )


@kernel
def _translate(ids: Array, final: Array) -> tuple[int, int]:
    size, pairs, last = 0, 0, _DROPPED
    for old in ids:
        ids[size] = word = final[old]
        # One line end in a row, so that CRLF and empty lines change nothing.
        if word != _DROPPED and (word != END or last != END):
            size += 1
            pairs += (word | last) >= 0
            last = word
    return size, pairs
