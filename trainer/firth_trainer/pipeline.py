"""From text to a published model."""

import time
from typing import Any

from firth.arrays import Arrays
from firth.embeddings import Embeddings
from firth.model import Model
from firth.progress import Progress, silent
from firth.publishing import Release, check_store, publish_embeddings
from firth.store.manifest import Provenance
from firth.store.names import Reference
from firth.store.store import Location, Store
from firth_trainer.corpus.encoding import encode
from firth_trainer.corpus.sources import Text
from firth_trainer.descent import descend
from firth_trainer.settings import TrainingSettings
from firth_trainer.skipgram.kernel import learn


def train(
    text: Text, *, store: Location = None, progress: Progress = silent, **options: Any
) -> Model:
    """Train on a path, a list of paths or an iterable of sentences, and publish the model.

    A sentence is a string to split, or a list of words to take as they are. The options are those
    of `firth train`, such as `name="news", dim=300, min_count=2`.
    """
    release = Release.of({key: options.pop(key) for key in Release.model_fields if key in options})
    target = Store.at(store)
    return Model(target, run(text, TrainingSettings.of(options), target, release, progress))


def run(
    text: Text, settings: TrainingSettings, store: Store, release: Release, progress: Progress
) -> Reference:
    check_store(store)
    embeddings, provenance = fit(text, settings, progress)
    return publish_embeddings(embeddings, provenance, store, release, progress, settings.threads)


def fit(
    text: Text, settings: TrainingSettings, progress: Progress
) -> tuple[Embeddings, Provenance]:
    """Learn embeddings, without publishing them."""
    started = time.perf_counter()
    with encode(text, settings, progress) as corpus:
        settings = settings.fitted_to(corpus.counts)
        learnt = descend(learn, corpus, settings, progress)
    training: Arrays = {"counts": corpus.counts, "contexts": learnt.contexts}
    embeddings = Embeddings.of(corpus.words, learnt.vectors, corpus.rules, training)
    return embeddings, Provenance(
        settings=settings.model_dump() | corpus.rules.model_dump(),
        corpus={
            "files": len(corpus.sources),
            "names": corpus.sources[:10],
            "words": corpus.words_read,
        },
        figures={
            "loss": [round(loss, 6) for loss in learnt.losses[-100:]],
            "training_seconds": round(time.perf_counter() - started, 2),
        },
    )
