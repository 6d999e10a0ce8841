"""The continuous bag of words, with negative sampling (Mikolov et al., 2013)."""

from firth.progress import Progress
from firth_trainer.cbow.kernel import learn
from firth_trainer.corpus.encoding import Corpus
from firth_trainer.learnt import Learnt
from firth_trainer.predicting import fit_by_prediction
from firth_trainer.settings import TrainingSettings

RATE = 0.25


def fit(corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Learnt:
    return fit_by_prediction(learn, corpus, settings, progress, RATE, inputs_per_step=1)
