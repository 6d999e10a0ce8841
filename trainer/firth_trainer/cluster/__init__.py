"""Train skip-gram and CBOW on a Ray cluster, with the kernels that one machine uses."""

from firth.progress import Progress
from firth_trainer.cluster.connection import connected
from firth_trainer.corpus.encoding import Counted
from firth_trainer.corpus.sources import Text
from firth_trainer.earlier import Earlier
from firth_trainer.learnt import Learnt
from firth_trainer.predicting import Predictor, fit_by_prediction
from firth_trainer.settings import TrainingSettings


def fit_on_cluster(
    method: Predictor,
    text: Text,
    settings: TrainingSettings,
    progress: Progress,
    earlier: Earlier | None,
) -> tuple[Counted, Learnt]:
    with connected(settings) as crew:
        # These import Ray, which is an extra.
        from firth_trainer.cluster.encoding import encode_shards
        from firth_trainer.cluster.rounds import Rounds

        corpus, stretches = encode_shards(text, settings, crew.workers, progress, earlier)
        progress(corpus.summary)
        engine = Rounds(settings.method, stretches, crew, progress)
        settings = settings.model_copy(update={"threads": crew.threads})
        return corpus, fit_by_prediction(method, corpus, engine, settings, progress)
