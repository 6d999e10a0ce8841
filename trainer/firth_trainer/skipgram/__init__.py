"""Skip-gram with negative sampling (Mikolov et al., 2013)."""

from firth.progress import Progress
from firth_trainer.corpus.encoding import Corpus
from firth_trainer.descent import ThisMachine
from firth_trainer.learnt import Learnt
from firth_trainer.negative_sampling import MOST_INPUTS
from firth_trainer.predicting import Predictor, fit_by_prediction
from firth_trainer.settings import TrainingSettings
from firth_trainer.skipgram.kernel import learn

METHOD = Predictor(learn, rate=0.05, window=5, inputs_per_step=MOST_INPUTS, centres_per_step=3)


def fit(corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Learnt:
    return fit_by_prediction(METHOD, corpus, ThisMachine(corpus.ids), settings, progress)
