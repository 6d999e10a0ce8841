"""The pairs in the order of training: shuffled, within tiles whose vectors stay in the cache.

A tile has the words of one band, and every nth context. The counts are symmetric, so only the
lower triangle is kept, and a tile serves a second time with words and contexts exchanged.
"""

from itertools import chain

import numpy as np

from firth.arrays import Array, Ids
from firth_trainer.cooccurrence.table import Band, Table
from firth_trainer.jit import kernel
from firth_trainer.sampling import random_below, random_bits
from firth_trainer.spill import Place, Spill

PAIR = np.dtype([("word", "u4"), ("context", "u4"), ("target", "f4"), ("weight", "f4")], align=True)
TILE_PAIRS = 1 << 15
WEIGHT_POWER = 0.75


def write_tiles(counts: Table, x_max: float, seed: int, spill: Spill) -> tuple[list[Place], float]:
    """Return where the tiles are, and the sum of the pairs' losses while all vectors are zero."""
    across = counts.cells // 2 // len(counts.places) // TILE_PAIRS | 1
    tile_of = np.arange(counts.words, dtype=np.uint32) % np.uint32(across)
    seeds = np.random.default_rng(seed).integers(1 << 62, size=len(counts.places)).tolist()

    def cut(number: int, band: Band) -> tuple[list[Place], float]:
        sizes = np.zeros(across, np.int64)
        _measure(band, tile_of, sizes)
        starts, pairs = np.cumsum(sizes) - sizes, np.empty(sizes.sum(), PAIR)
        _deal(band, tile_of, seeds[number], starts, np.zeros_like(sizes), pairs)
        values = pairs["target"].copy()
        pairs["weight"] *= np.minimum(values / x_max, 1) ** WEIGHT_POWER
        pairs["target"] = np.log(values)
        loss = float((pairs["weight"] * pairs["target"] ** 2).sum()) / 2
        return [spill.put(tile) for tile in np.split(pairs, starts[1:]) if len(tile)], loss

    places, losses = zip(*counts.each(cut), strict=True)
    return [*chain.from_iterable(places)], sum(losses)


@kernel
def _measure(band: Band, tile_of: Array, sizes: Ids) -> None:
    for row, word in enumerate(band.words):
        for context in band.columns[band.starts[row] : band.starts[row + 1]]:
            sizes[tile_of[context]] += context <= word


@kernel
def _deal(band: Band, tile_of: Array, seed: int, starts: Ids, sizes: Ids, pairs: Array) -> None:
    """Put each pair at a random place in its tile, and what stood there last (Fisher-Yates)."""
    for row, word in enumerate(band.words):
        for cell in range(band.starts[row], band.starts[row + 1]):
            context = band.columns[cell]
            if context <= word:
                tile = tile_of[context]
                place = starts[tile] + random_below(random_bits(seed, cell), sizes[tile] + 1)
                pairs[starts[tile] + sizes[tile]] = pairs[place]
                sizes[tile] += 1
                pair = pairs[place]
                pair.word, pair.context, pair.target = word, context, band.values[cell]
                pair.weight = 0.5 if context == word else 1  # The diagonal is in both triangles.
