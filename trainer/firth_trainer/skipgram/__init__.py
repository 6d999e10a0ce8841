"""Skip-gram with negative sampling (Mikolov et al., 2013)."""

from firth.progress import Progress
from firth_trainer.corpus.encoding import Corpus
from firth_trainer.descent import descend
from firth_trainer.learnt import Learnt
from firth_trainer.settings import TrainingSettings
from firth_trainer.skipgram.kernel import learn


def fit(corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Learnt:
    settings = settings.with_defaults(window=5, epochs=5, sample=1e-4, learning_rate=0.05)
    return descend(learn, corpus, settings, progress)
