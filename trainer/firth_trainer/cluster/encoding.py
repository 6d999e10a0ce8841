"""Count and encode the shards as Ray tasks. Only their words and counts come to the driver.

The ids stay in Ray's object store, which spills to disk, and runs a task again if a node is lost.
"""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import ray

from firth.arrays import Array, Ids, slices, with_room
from firth.files import shown_name
from firth.progress import Progress, Step
from firth.text import TextRules
from firth_trainer.cluster.shards import SHARDS_PER_WORKER, SMALLEST, Piece, cut
from firth_trainer.corpus.encoding import Counted, choose_vocabulary, no_pairs, renumber, write_ids
from firth_trainer.corpus.id_file import IdFile
from firth_trainer.corpus.lexicon import Lexicon
from firth_trainer.corpus.misfits import Misfits, check_splitting
from firth_trainer.corpus.runs import END
from firth_trainer.corpus.sources import Input, Text
from firth_trainer.earlier import Earlier
from firth_trainer.settings import TrainingSettings


@dataclass(frozen=True)
class Stretch:
    """A part of one shard's ids."""

    ids: Any
    """A reference to an array."""
    part: slice

    @property
    def length(self) -> int:
        return int(self.part.stop - self.part.start)


def _encode(
    shard: list[Piece], rules: TextRules, encoding: str
) -> tuple[Array, tuple[list[str], Ids, Misfits]]:
    with closing(IdFile()) as ids:
        lexicon = Lexicon(rules)
        blocks = (block for piece in shard for block in piece.blocks(rules, encoding))
        list(write_ids(Input([], blocks), lexicon, ids, 1))
        return ids.read(slice(0, len(ids))), (lexicon.words(), lexicon.counts(), lexicon.misfits())


def _renumber(own_ids: Array, global_ids: Array, final: Array) -> tuple[Array, tuple[int, bool]]:
    with closing(IdFile()) as ids:
        ids.append(own_ids)
        paired = renumber(ids, final[np.append(global_ids, END)], 1)
        return ids.read(slice(0, len(ids))), (len(ids), paired)


def encode_shards(
    text: Text,
    settings: TrainingSettings,
    workers: int,
    progress: Progress,
    earlier: Earlier | None,
) -> tuple[Counted, list[Stretch]]:
    shards = cut(text, settings.encoding, workers)
    encode, translate = (ray.remote(num_returns=2)(task) for task in (_encode, _renumber))
    encoded = [encode.remote(shard, settings.rules, settings.encoding) for shard in shards]

    # In the shards' order, so that words are numbered just as one machine would number them.
    id_of: dict[str, int] = defaultdict(count().__next__)
    counts, pending, misfits, words_read = np.zeros(0, np.int64), [], [], 0
    while encoded:
        ids, tallied = encoded.pop(0)
        words, own_counts, own_misfits = ray.get(tallied)
        misfits.append(own_misfits)
        global_ids = np.fromiter(map(id_of.__getitem__, words), np.int32)
        counts = with_room(counts, len(id_of))
        counts[global_ids] += own_counts
        words_read += int(own_counts.sum())
        pending.append((ids, ray.put(global_ids)))
        progress(Step("Reading", len(pending), len(shards), words=words_read))

    if misfits:
        check_splitting(*misfits)
    known = earlier.counts if earlier else {}
    words, counts, final = choose_vocabulary(
        list(id_of), counts[: len(id_of)], settings.min_count, known
    )
    shared = ray.put(final)
    translated = [translate.remote(*references, shared) for references in pending]
    results = ray.get([result for _, result in translated])
    if not any(paired for _, paired in results):
        raise no_pairs()
    names = [*map(shown_name, dict.fromkeys(piece.place for shard in shards for piece in shard))]
    # A compressed file was read whole, so it is shared out now.
    fair = sum(length for length, _ in results) / (workers * SHARDS_PER_WORKER)
    return Counted(words, counts, settings.rules, names, words_read, earlier), [
        Stretch(ids, part)
        for (ids, _), (length, _) in zip(translated, results, strict=True)
        for part in slices(length, max(int(1.5 * fair), SMALLEST // 4))
    ]
