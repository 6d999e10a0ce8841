"""Count pairs on all threads, within `--memory` whatever the corpus.

Half of the memory holds a stretch of text and its concordance, and half the bands that the threads
are working on. Each stretch gives a table on disk, and tables are added up as in a merge sort.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np

from firth.arrays import Array, slices
from firth.errors import InvalidInputError
from firth.memory import release_freed_memory
from firth.progress import Progress, Step
from firth_trainer.cooccurrence.table import Band, Table
from firth_trainer.cooccurrence.tally import Concordance, add_bands, count_band
from firth_trainer.corpus.encoding import Corpus
from firth_trainer.corpus.runs import END
from firth_trainer.sampling import keep_chances, subsample
from firth_trainer.settings import TrainingSettings

BLOCK_IDS = 1 << 16
MOST_STRETCH_IDS = 1 << 28
MOST_BAND_CELLS = 1 << 21
_BYTES_PER_ID = 8
_BYTES_PER_CELL = 48  # With what a method makes of it.


@contextmanager
def count_pairs(
    corpus: Corpus,
    settings: TrainingSettings,
    weights: Array,
    progress: Progress,
    width: int | None = None,
) -> Iterator[Table]:
    """Count each word's contexts on both sides; one at distance d counts weights[d - 1].

    The table is symmetric, unless a `width` gathers the rarer contexts in its last column.
    """
    words, window, threads = len(corpus.words), len(weights), settings.thread_count
    width = width or words
    half = settings.memory * 10**6 // 2
    chances = keep_chances(corpus.counts, settings.sample or 0)
    most_cells = np.minimum(2 * window * corpus.counts * (chances[:-1] / 2**32), width).sum()
    band_cells = max(min(half // threads // _BYTES_PER_CELL, MOST_BAND_CELLS), width)
    # An odd step between rows spreads them over the sets of a cache.
    bands = int(most_cells // band_cells + 1) | 1

    def count(ids: Array) -> Table:
        concordance = Concordance.of(ids, window, words)

        def make(band: int) -> Band:
            return count_band(concordance, np.arange(band, words, bands), weights, width)

        return Table.of(make, bands, words, threads)

    def add_last_two() -> None:
        with closing(tables.pop()) as last, closing(tables.pop()) as before:
            tables.append(before.changed(lambda i, band: add_bands(band, last.band(i), width)))

    tables: list[Table] = []
    try:
        progress(Step("Counting pairs", 0, len(corpus.ids)))
        size = min(half // _BYTES_PER_ID, MOST_STRETCH_IDS)
        stretches = _stretches(corpus, chances, settings.seed, window, size)
        for number, (ids, done) in enumerate(stretches, 1):
            tables.append(count(ids))
            while len(tables) > number.bit_count():
                add_last_two()
            progress(Step("Counting pairs", done, len(corpus.ids)))
        del ids
        while len(tables) > 1:
            add_last_two()
        if not tables[0].cells:
            raise InvalidInputError("Subsampling left no pairs to count. Raise --sample.")
        release_freed_memory()
        yield tables[0]
    finally:
        for table in tables:
            table.close()


def _stretches(
    corpus: Corpus, chances: Array, seed: int, margin: int, size: int
) -> Iterator[tuple[Array, int]]:
    """Yield the subsampled text in stretches of about `size` ids, and how far it has been read.

    Each has a margin of context at both ends, so that no pair is lost where a line is cut.
    """
    length, rng = len(corpus.ids), np.random.default_rng(seed)
    text, filled = np.empty(min(size, length) + BLOCK_IDS + 3 * margin, np.int32), margin
    text[:margin] = END
    for part in slices(length, BLOCK_IDS):
        ids = corpus.ids.read(part)
        kept = subsample(ids, chances, int(rng.integers(1 << 62)))
        text[filled : filled + kept] = ids[:kept]
        filled += kept
        if part.stop == length:
            text[filled : filled + margin] = END
            yield text[: filled + margin], length
        elif filled >= size + 2 * margin:
            yield text[:filled], part.stop
            text[: 2 * margin] = text[filled - 2 * margin : filled]
            filled = 2 * margin
