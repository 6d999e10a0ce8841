"""PPMI reduced by a truncated SVD, with the settings of Levy, Goldberg and Dagan (2015)."""

from contextlib import closing

import numpy as np

from firth.progress import Progress, Step
from firth_trainer.cooccurrence.counter import count_pairs
from firth_trainer.cooccurrence.ppmi import Margins, no_association, to_ppmi
from firth_trainer.corpus.encoding import Corpus
from firth_trainer.learnt import Learnt
from firth_trainer.ppmi_svd.svd import truncated_svd
from firth_trainer.sampling import default_sample
from firth_trainer.settings import TrainingSettings

WINDOW = 5
SMOOTHING = 0.75
SINGULAR_POWER = 0.5


def fit(corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Learnt:
    window = settings.window or WINDOW
    settings = settings.with_defaults(window=window, sample=default_sample(corpus.counts))
    weights = 1 - np.arange(window) / window  # What a window that shrinks at random comes to.
    with count_pairs(corpus, settings, weights, progress) as counts:
        progress(Step("Weighing pairs"))
        margins = Margins.of(counts.row_sums(), SMOOTHING)
        # The counts are symmetric, so the same rows give the transpose of the PPMI matrix.
        with (
            closing(counts.changed(lambda _, band: to_ppmi(band, margins))) as matrix,
            closing(counts.changed(lambda _, band: to_ppmi(band, margins.transposed()))) as other,
        ):
            counts.close()
            if not matrix.cells:
                raise no_association()
            vectors, values = truncated_svd(matrix, other, settings.dim, settings.seed, progress)
    vectors *= values**SINGULAR_POWER
    return Learnt(vectors, settings, {"pairs": counts.cells})
