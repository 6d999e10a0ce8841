"""Skip-gram with negative sampling (Mikolov et al., 2013)."""

from firth.progress import Progress
from firth_trainer.corpus.encoding import Corpus
from firth_trainer.learnt import Learnt
from firth_trainer.negative_sampling import MOST_INPUTS
from firth_trainer.predicting import fit_by_prediction
from firth_trainer.settings import TrainingSettings
from firth_trainer.skipgram.kernel import learn

RATE = 0.05


def fit(corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Learnt:
    return fit_by_prediction(learn, corpus, settings, progress, RATE, MOST_INPUTS)
