"""The continuous bag of words, with negative sampling (Mikolov et al., 2013)."""

from firth.progress import Progress
from firth_trainer.cbow.kernel import learn
from firth_trainer.corpus.encoding import Corpus
from firth_trainer.descent import ThisMachine
from firth_trainer.learnt import Learnt
from firth_trainer.predicting import Predictor, fit_by_prediction
from firth_trainer.settings import TrainingSettings

# CBOW's output vectors answer about a sixth more analogies than its input vectors do.
METHOD = Predictor(learn, rate=0.15, window=10, inputs_per_step=1, publishes_outputs=True)


def fit(corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Learnt:
    return fit_by_prediction(METHOD, corpus, ThisMachine(corpus.ids), settings, progress)
