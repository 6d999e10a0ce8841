"""The random choices of training: the start, the words to skip, and the negatives."""

import numpy as np

from firth.arrays import Array, Floats, Ids, slices
from firth_trainer.jit import inlined, kernel

_LOW = np.uint64(0xFFFFFFFF)
_HALF = np.uint64(32)


@inlined
def random_bits(seed: int, counter: int) -> np.uint64:
    """Return the SplitMix64 stream's value number `counter`. There is no state to share."""
    z = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
def random_below(bits: np.uint64, limit: int) -> int:
    """Turn the upper half of 64 random bits into a number in range(limit)."""
    return np.int64(((bits >> _HALF) * np.uint64(limit)) >> _HALF)  # type: ignore[return-value]


def scatter(matrix: Floats, rng: np.random.Generator) -> None:
    """Start each number uniformly within ±1 / dim, as gensim does."""
    for part in slices(len(matrix), 1 << 14):
        matrix[part] = (rng.random(matrix[part].shape, np.float32) - 0.5) * (2 / matrix.shape[1])


def default_sample(counts: Ids) -> float:
    """Return 1e-4, or more on a small corpus, where words seen under a hundred times all stay."""
    return min(max(1e-4, 40 / int(counts.sum())), 1)


def keep_chances(counts: Ids, sample: float) -> Array:
    """Return each word's chance to survive subsampling, out of 2^32, and last that of a line end.

    As in word2vec, a word of frequency f stays with probability sqrt(t / f) + t / f.
    """
    ratio = sample * counts.sum() / np.maximum(counts, 1) if sample else np.ones(len(counts))
    chances = np.append(np.minimum(np.sqrt(ratio) + ratio, 1), 1)
    return np.asarray(chances * 0xFFFFFFFF, np.uint32)


@kernel
def subsample(ids: Array, chances: Array, seed: int) -> int:
    """Move the surviving ids to the front, and return how many they are."""
    kept = 0
    for position in range(len(ids)):
        word = ids[position]
        ids[kept] = word
        kept += int(random_bits(seed, position) & _LOW <= chances[word])
    return kept


def noise_table(counts: Ids, exponent: float) -> Array:
    """Return Walker's alias table for drawing words in proportion to count^exponent.

    Row i holds a threshold out of 2^32, the word that a number up to it draws (i itself), and the
    word that a greater number draws.
    """
    weights = np.maximum(counts, 1.0) ** exponent * (counts > 0)
    table = np.empty((len(counts), 3), np.uint32)
    table[:, 0], table[:, 1:] = 0xFFFFFFFF, np.arange(len(counts))[:, None]
    _fill_aliases(weights / weights.mean(), np.argsort(-weights, kind="stable"), table)
    return table


@kernel
def _fill_aliases(shares: Array, heaviest_first: Ids, table: Array) -> None:
    """Top up each light row from the heaviest word left; a donor that turns light is next."""
    heavy, light = 0, len(shares) - 1
    while heavy < light:
        if shares[heaviest_first[heavy]] < 1:
            row = heaviest_first[heavy]
            heavy += 1
        else:
            row = heaviest_first[light]
            light -= 1
        donor = heaviest_first[heavy]
        table[row, 0] = min(shares[row], 1.0) * 0xFFFFFFFF
        table[row, 2] = donor
        shares[donor] -= 1 - shares[row]


@inlined
def draw_negative(table: Array, bits: np.uint64) -> int:
    row = np.uint64(random_below(bits, len(table)))
    # Indexing in place of a branch, which the processor would guess wrong half of the time.
    return np.int64(table[row, 1 + (bits & _LOW > table[row, 0])])  # type: ignore[return-value]
