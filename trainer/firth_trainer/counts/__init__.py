"""Explicit vectors: each dimension is one of the commonest words, as a context."""

import numpy as np

from firth.progress import Progress
from firth_trainer.cooccurrence.counter import count_pairs
from firth_trainer.cooccurrence.ppmi import Margins, no_association, to_ppmi
from firth_trainer.cooccurrence.table import Band
from firth_trainer.corpus.encoding import Corpus
from firth_trainer.learnt import Learnt
from firth_trainer.settings import TrainingSettings

WINDOW = 2


def fit(corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Learnt:
    window, dim = settings.window or WINDOW, min(settings.dim, len(corpus.words))
    if dim < settings.dim:
        progress(f"Each dimension is a word, so there are {dim:,}, and not {settings.dim:,}.")
    settings = settings.with_defaults(window=window, sample=0.0).model_copy(update={"dim": dim})
    vectors = np.zeros((len(corpus.words), dim), np.float32)
    # One more column gathers all other contexts, so that a row's sum is whole.
    with count_pairs(corpus, settings, np.ones(window), progress, dim + 1) as table:
        # Smoothing tames rare contexts, and here there are none.
        rows, columns = Margins.of(table.row_sums(), smoothing=1)
        margins = Margins(rows, np.append(columns[:dim], np.inf))

        def fill(_: int, band: Band) -> None:
            if settings.weighting == "ppmi":
                band = to_ppmi(band, margins)
            named = band.columns < dim
            vectors[band.cell_rows()[named], band.columns[named]] = band.values[named]

        list(table.each(fill))
    if settings.weighting == "ppmi" and not vectors.any():
        raise no_association()
    return Learnt(vectors, settings, dimensions=corpus.words[:dim])
