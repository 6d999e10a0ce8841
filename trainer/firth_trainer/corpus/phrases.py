"""Join the pairs of words that belong together, as in new_york.

A pair is a phrase if its normalised PMI, log(p(ab) / p(a)p(b)) / -log p(ab), passes a threshold
(Bouma, 2009). As in gensim, the text is joined greedily from left to right.
"""

from collections.abc import Collection

import numpy as np

from firth.arrays import Array, Ids, slices
from firth.parallel import ordered_map
from firth.text import JOINER
from firth_trainer.corpus.id_file import BLOCK_IDS, IdFile
from firth_trainer.corpus.lexicon import tally
from firth_trainer.corpus.runs import END
from firth_trainer.jit import inlined, kernel
from firth_trainer.settings import TrainingSettings

MOST_SLOTS = 1 << 22  # 64 MB for each thread. Pairs that would not fit take further passes.


def join_phrases(
    ids: IdFile, words: list[str], counts: Ids, settings: TrainingSettings, known: Collection[str]
) -> tuple[list[str], Ids]:
    """Rewrite the file, and return the words and counts that it then has.

    The phrases among the `known` words are joined whatever their score here.
    """
    id_of = {word: word_id for word_id, word in enumerate(words)}
    pairs = _find(ids, counts, settings).tolist()
    for word in known:
        for cut in (at for at, character in enumerate(word) if character == JOINER):
            if word[:cut] in id_of and word[cut + 1 :] in id_of:
                pairs.append([id_of[word[:cut]], id_of[word[cut + 1 :]]])
    joined = [(a, b, id_of.setdefault(words[a] + JOINER + words[b], len(id_of))) for a, b in pairs]
    table = np.zeros((4 << len(joined).bit_length(), 2), np.int64)
    _enter(np.array(joined, np.int64).reshape(-1, 3), table)
    ids.rewrite(lambda block: block[: _join(block, table)], settings.thread_count)

    new_counts = np.zeros(len(id_of), np.int64)
    for part in slices(len(ids), BLOCK_IDS):
        tally(ids.read(part), new_counts)
    new_counts[np.flatnonzero(counts == 0)] = 0  # Clauses without spaces stay out.
    return list(id_of), new_counts


def _find(ids: IdFile, counts: Ids, settings: TrainingSettings) -> Ids:
    """Return the phrases' pairs of ids, in order. Each task counts one share of the pairs."""
    total, threshold = counts.sum(), settings.phrase_threshold
    chances = counts / total
    # p(ab) is at most the smaller of p(a) and p(b), so neither may be above the other^threshold.
    bounds = np.zeros((len(counts) + 1, 2), np.float32)
    bounds[:-1, 0], bounds[END] = chances, (1, 0)
    bounds[:-1, 1] = np.where(counts >= settings.min_count, 1.001 * chances**threshold, -1)
    slots = min(4 << len(ids).bit_length(), MOST_SLOTS)

    def count(share: int, shares: int) -> Ids:
        table, room = np.zeros((slots, 2), np.int64), slots * 3 // 4
        for part in slices(len(ids), BLOCK_IDS):
            block = ids.read(slice(part.start, part.stop + 1))
            if (room := _count(block, bounds, share, shares, table, room)) < 0:
                del table
                return np.concatenate([count(share, 2 * shares), count(share + shares, 2 * shares)])
        keys, together = table[table[:, 1] >= settings.min_count].T
        pairs = np.stack(divmod(keys - 1, 1 << 32), axis=1)
        joint = together / total
        score = np.log(joint / chances[pairs].prod(axis=1)) / -np.log(joint)
        return np.asarray(pairs[score > threshold])

    threads = settings.thread_count
    shares = 1 << (threads - 1).bit_length()
    found = np.concatenate(
        [*ordered_map(lambda share: count(share, shares), range(shares), threads)]
    )
    return np.asarray(found[np.lexsort(found.T)])


@inlined
def _key(first: int, second: int) -> int:
    """Zero marks an empty slot."""
    return (np.int64(first) << 32) + second + 1  # type: ignore[return-value]


@inlined
def _hash(key: int) -> int:
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed >> np.uint64(16))  # type: ignore[return-value]


@inlined
def _slot(table: Ids, key: int) -> int:
    """Return the row that holds a key, or the empty one where it belongs."""
    slot = (_hash(key) >> 16) & (len(table) - 1)
    while table[slot, 0] != key and table[slot, 0] != 0:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def _count(ids: Array, bounds: Array, share: int, shares: int, table: Ids, room: int) -> int:
    """Count this share's pairs, and return the room that is left, or -1."""
    for position in range(len(ids) - 1):
        a, b = ids[position], ids[position + 1]
        key = _key(a, b)
        possible = (bounds[a, 0] <= bounds[b, 1]) & (bounds[b, 0] <= bounds[a, 1])
        if possible & (_hash(key) & (shares - 1) == share):
            slot = _slot(table, key)
            room -= table[slot, 0] == 0
            if room < 0:
                return -1
            table[slot, 0] = key
            table[slot, 1] += 1
    return room


@kernel
def _enter(phrases: Ids, table: Ids) -> None:
    for row in range(len(phrases)):
        key = _key(phrases[row, 0], phrases[row, 1])
        slot = _slot(table, key)
        table[slot, 0], table[slot, 1] = key, phrases[row, 2]


@kernel
def _join(ids: Array, table: Ids) -> int:
    size = position = 0
    while position < len(ids):
        word = ids[position]
        position += 1
        if position < len(ids) and word != END and ids[position] != END:
            slot = _slot(table, _key(word, ids[position]))
            if table[slot, 0]:
                word = table[slot, 1]
                position += 1
        ids[size] = word
        size += 1
    return size
