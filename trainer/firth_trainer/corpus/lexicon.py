"""Give each word an id as it first appears, and count it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice

import numpy as np

from firth.arrays import Array, Ids, with_room
from firth.errors import InvalidInputError, quoted
from firth.files import undecodable
from firth.parallel import ordered_map
from firth.text import LINE_END, TextRules
from firth_trainer.corpus.misfits import Misfits, misfits_among
from firth_trainer.corpus.runs import END, Runs, byte_kinds, number_runs, spell_out
from firth_trainer.corpus.sources import Block, mixed_sentences
from firth_trainer.jit import kernel

REMEMBERED_RUNS = (1 << 21) - 1
REMEMBERED_BYTES = 1 << 26
SHORT_RUNS = 1 << 16  # Distinct runs of one or two bytes; any other takes four with its separator.
SENTENCES_AT_ONCE = 2000


class Lexicon:
    """Every word seen so far, rare ones too."""

    def __init__(self, rules: TextRules) -> None:
        self.rules = rules
        self._ids: dict[str, int] = defaultdict(count().__next__)
        self._counts = np.zeros(1 << 16, np.int64)
        self._misfits: dict[str, int] = {}
        self.read = 0
        self._forget_runs()

    def words(self) -> list[str]:
        return list(self._ids)

    def counts(self) -> Ids:
        """Return the count of each of `words()`; that of a clause with no spaces is zero."""
        counts = self._counts[: len(self._ids)].copy()
        if self.rules.tokenizer == "words":
            counts[list(self._misfits.values())] = 0
        return counts

    def misfits(self) -> Misfits:
        self._counts = with_room(self._counts, len(self._ids))
        size = sum(len(w.encode()) * int(self._counts[i]) for w, i in self._misfits.items())
        return Misfits(self.rules, self.read, size, next(iter(self._misfits), ""))

    def encode_text(self, blocks: Iterable[Block], threads: int) -> Iterator[Array]:
        """Yield each block's ids, and add its bytes to `read`."""
        kinds = byte_kinds(self.rules)

        def find_runs(block: Block) -> tuple[Block, Runs, Array]:
            size = len(block.text)
            runs = Runs.with_room(min(size // 2, size // 4 + SHORT_RUNS), size)
            numbers = np.empty(size, np.int32)
            found = number_runs(np.frombuffer(block.text, np.uint8), kinds, runs, numbers)
            return block, runs, numbers[:found]

        def with_spellings() -> Iterator[tuple[int, Array, Array, Array]]:
            for block, runs, numbers in ordered_map(find_runs, blocks, threads):
                spans = self._spans_of(runs, kinds, block.source)
                yield len(block.text), numbers, spans, self._spellings

        def spell(job: tuple[int, Array, Array, Array]) -> tuple[Array, int]:
            size, numbers, spans, spellings = job
            room = len(numbers) * 9 // 8
            while (
                needed := spell_out(numbers, spans, spellings, ids := np.empty(room, "i"))
            ) > room:
                room = needed
            return ids[:needed], size

        for ids, size in ordered_map(spell, with_spellings(), threads):
            self._count(ids)
            self.read += size
            yield ids

    def encode_lists(self, sentences: Iterable[Sequence[str]]) -> Iterator[Array]:
        """Yield the ids of sentences whose words are taken as they are."""
        remaining = iter(sentences)
        while batch := [_checked(s) for s in islice(remaining, SENTENCES_AT_ONCE)]:
            known = len(self._ids)
            ids = self._look_up(chain.from_iterable(batch))
            for word in islice(reversed(self._ids), len(self._ids) - known):
                if not isinstance(word, str) or not word:
                    raise InvalidInputError(f"A word must be a non-empty string: {quoted(word)}.")
            ids = np.insert(ids, np.cumsum([len(sentence) for sentence in batch]), END)
            self._count(ids)
            yield ids

    def _look_up(self, words: Iterable[str]) -> Array:
        return np.fromiter(map(self._ids.__getitem__, words), np.int32)

    def _count(self, ids: Array) -> None:
        self._counts = with_room(self._counts, len(self._ids))
        tally(ids, self._counts)

    def _forget_runs(self) -> None:
        """The table of runs is only a cache, and so stays within a fixed size."""
        self._runs = Runs.with_room(REMEMBERED_RUNS, REMEMBERED_BYTES)
        self._spellings = np.array([END], np.int32)
        self._spelling_starts = np.ones(1, np.int32)

    def _spans_of(self, runs: Runs, kinds: Array, source: str) -> Array:
        """Return where in `_spellings` each of a block's runs is spelt, and last a line end."""
        if not self._runs.has_room_for(runs):
            self._forget_runs()
        known = int(self._runs.size[0])
        numbers = np.empty(2 * int(runs.size[0]), np.int32)
        text = runs.text_from(0)
        text.flags.writeable = False  # As a block is, so that one compiled kernel serves both.
        number_runs(text, kinds, self._runs, numbers)
        try:
            self._learn(str(self._runs.text_from(known).data, "utf-8"), known)
        except UnicodeDecodeError as error:
            raise undecodable(source, error) from error
        starts, numbers = self._spelling_starts, numbers[::2]
        spans = np.empty((len(numbers) + 1, 2), np.int32)
        spans[:-1, 0], spans[:-1, 1], spans[-1] = starts[numbers], starts[numbers + 1], (0, 1)
        return spans

    def _learn(self, new_runs: str, known: int) -> None:
        """Split runs, one a line, into words, and note their ids."""
        tokens = self.rules.split(new_runs)
        every = np.array(tokens, object)
        is_end = every == LINE_END
        words = every[~is_end].tolist()
        ids = self._look_up(words)
        self._misfits.update((w, self._ids[w]) for w in misfits_among(words, self.rules))
        used = self._spelling_starts[known]
        self._spellings = with_room(self._spellings, used + len(ids))
        self._spellings[used : used + len(ids)] = ids
        ends = used + np.cumsum(~is_end)[is_end]
        self._spelling_starts = with_room(self._spelling_starts, known + 1 + len(ends))
        self._spelling_starts[known + 1 : known + 1 + len(ends)] = ends


def _checked(sentence: Sequence[str]) -> list[str]:
    if isinstance(sentence, str | bytes) or not isinstance(sentence, Iterable):
        raise mixed_sentences(sentence)
    return list(sentence)  # A copy: some readers fill one list again and again.


@kernel
def tally(ids: Array, counts: Ids) -> None:
    for word in ids:
        if word != END:
            counts[word] += 1
