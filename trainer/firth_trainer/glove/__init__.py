"""GloVe (Pennington et al., 2014): dot products are fitted to the logarithms of counts."""

from contextlib import closing

import numpy as np

from firth.parallel import ordered_map
from firth.progress import Progress, Step
from firth_trainer.cooccurrence.counter import count_pairs
from firth_trainer.corpus.encoding import Corpus
from firth_trainer.glove.kernel import learn, thin, zero_rows
from firth_trainer.glove.tiles import write_tiles
from firth_trainer.learnt import Learnt
from firth_trainer.losses import Course, Outcome, watch
from firth_trainer.sampling import default_sample, scatter
from firth_trainer.settings import TrainingSettings
from firth_trainer.simd import LANES, padded_zeros
from firth_trainer.spill import Place, Spill

WINDOW = 15
RATE, RATE_WITHOUT_SUBSAMPLING = 0.05, 0.1
LEAST_WEIGHT = 0.1  # Thinning up to here saves over a third of the work.


def fit(corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Learnt:
    window, dim = settings.window or WINDOW, settings.dim
    # Only on a toy corpus do more than 15 epochs help.
    epochs = settings.epochs or round(np.clip(3_000_000 / corpus.words_read, 15, 100))
    usual = RATE_WITHOUT_SUBSAMPLING if settings.sample == 0 else RATE
    settings = settings.with_defaults(
        window=window, epochs=epochs, learning_rate=usual, sample=default_sample(corpus.counts)
    )
    rng, rate = np.random.default_rng(settings.seed), np.float32(settings.learning_rate)
    words, contexts = (zero_rows(len(corpus.words), dim) for _ in range(2))
    for side in (words, contexts):
        scatter(side[:, :dim], rng)
    each_vector = (0,) * -(-dim // LANES)

    def run(job: tuple[Place, int]) -> Outcome:
        tile, seed = job
        pairs, scratch = spill.get(tile), padded_zeros(3, LANES)
        pairs = pairs[: thin(pairs, LEAST_WEIGHT, seed)]
        loss = learn(pairs, words, contexts, rate, scratch, each_vector)
        loss += learn(pairs, contexts, words, rate, scratch, each_vector)
        return Outcome(tile.length, loss, 2 * tile.length)

    with closing(Spill("the shuffled pairs (fewer at a lower --window)")) as spill:
        with count_pairs(corpus, settings, 1 / np.arange(1, window + 1), progress) as counts:
            progress(Step("Shuffling pairs"))
            met = counts.row_sums() > 0
            tiles, loss_at_zero = write_tiles(counts, settings.x_max, settings.seed, spill)
        length = sum(tile.length for tile in tiles)
        # The margin covers the random start, and the luck of thinning.
        course = Course(length, corpus.words_read, loss_at_zero / length + 0.1)
        order = (n for _ in range(epochs) for n in rng.permutation(len(tiles)))
        jobs = ((tiles[n], int(rng.integers(1 << 62))) for n in order)
        losses = watch(ordered_map(run, jobs, settings.thread_count), course, settings, progress)
    vectors = words[:, :dim] + contexts[:, :dim]
    vectors[~met] = 0
    return Learnt(vectors, settings, {"loss": losses, "pairs": counts.cells})
