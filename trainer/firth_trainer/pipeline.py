"""From text to a published model."""

import time
from importlib import import_module
from itertools import compress
from typing import Any

import numpy as np

from firth.embeddings import Embeddings
from firth.errors import InvalidInputError
from firth.model import Model
from firth.progress import Progress, silent
from firth.publishing import Release, check_ahead, publish_embeddings
from firth.store.manifest import Provenance
from firth.store.names import Reference
from firth.store.store import Location, Store
from firth_trainer.cluster import fit_on_cluster
from firth_trainer.corpus.encoding import Counted, encode
from firth_trainer.corpus.sources import Text
from firth_trainer.earlier import Earlier
from firth_trainer.learnt import Learnt
from firth_trainer.settings import TrainingSettings


def train(
    text: Text, *, store: Location = None, progress: Progress = silent, **options: Any
) -> Model:
    """Train on a path, a list of paths or an iterable of sentences, and publish the model.

    A sentence is a string to split, or a list of words to take as they are. The options are those
    of `firth train`, such as `name="news", dim=300, min_count=2`; `--from` is `from_`.
    """
    release = Release.taken_from(options)
    target = Store.at(store)
    return Model(target, run(text, TrainingSettings.of(options), target, release, progress))


def run(
    text: Text, settings: TrainingSettings, store: Store, release: Release, progress: Progress
) -> Reference:
    if settings.from_ and "name" not in release.model_fields_set:
        release = release.model_copy(update={"name": Reference.parse(settings.from_).name})
    check_ahead(store, release)
    embeddings, provenance = fit(text, settings, store, progress)
    return publish_embeddings(embeddings, provenance, store, release, progress, settings.threads)


def fit(
    text: Text, settings: TrainingSettings, store: Store, progress: Progress
) -> tuple[Embeddings, Provenance]:
    """Learn embeddings, without publishing them."""
    started = time.perf_counter()
    earlier = Earlier.load(store.for_reading(), settings.from_) if settings.from_ else None
    if earlier:
        settings = earlier.continued(settings)
    # Each method is a sub-package with a function `fit`.
    method = import_module(f"firth_trainer.{settings.method.replace('-', '_')}")
    corpus: Counted
    if settings.ray:
        corpus, learnt = fit_on_cluster(method.METHOD, text, settings, progress, earlier)
    else:
        with encode(text, settings, progress, earlier) as corpus:
            learnt = method.fit(corpus, settings, progress)
    return _embeddings(corpus, learnt, progress), Provenance(
        settings=learnt.settings.record() | corpus.rules.model_dump(),
        corpus={
            "files": len(corpus.sources),
            "names": corpus.sources[:10],
            "words": corpus.words_read,
        },
        figures=learnt.figures | {"training_seconds": round(time.perf_counter() - started, 2)},
    )


def _embeddings(corpus: Counted, learnt: Learnt, progress: Progress) -> Embeddings:
    words, vectors = corpus.words, learnt.vectors
    training = {"counts": corpus.counts_in_all, **learnt.training}
    kept = np.asarray(vectors.any(axis=1))
    if not kept.all():
        if not kept.any():
            raise InvalidInputError("No word got a vector. Add text, or widen --window.")
        progress(f"Left out {len(kept) - kept.sum():,} words that met no context.")
        words, vectors = list(compress(words, kept)), vectors[kept]
        training = {name: a if name == "centre" else a[kept] for name, a in training.items()}
    extras: dict[str, Any] = {"subwords": learnt.subwords, "dimensions": learnt.dimensions}
    return Embeddings.of(words, vectors, corpus.rules, training, copy=False, **extras)
