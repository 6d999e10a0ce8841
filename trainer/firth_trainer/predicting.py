"""What skip-gram and CBOW share: their defaults, their start, and the way to a result."""

import math
from dataclasses import dataclass

import numpy as np

from firth.arrays import Ids
from firth.progress import Progress
from firth.subwords import Subwords
from firth_trainer.corpus.encoding import Counted
from firth_trainer.descent import Descent, Engine, Kernel, Recipe
from firth_trainer.learnt import Learnt
from firth_trainer.losses import Course, watch
from firth_trainer.sampling import default_sample, keep_chances, scatter
from firth_trainer.settings import TrainingSettings
from firth_trainer.subwords.inventory import Inventory

LONGEST_REACH = 1000


@dataclass(frozen=True)
class Predictor:
    """A method's kernel, and its defaults."""

    learn: Kernel
    rate: float
    window: int
    inputs_per_step: int
    publishes_outputs: bool = False
    """The output vectors, less their mean, in place of the input ones; never with subwords."""


def fit_by_prediction(
    method: Predictor,
    corpus: Counted,
    engine: Engine,
    settings: TrainingSettings,
    progress: Progress,
) -> Learnt:
    recipe = _recipe(method, corpus.counts, settings)
    settings = settings.with_defaults(
        window=recipe.window, epochs=recipe.epochs, sample=recipe.sample, learning_rate=recipe.rate
    )
    earlier = corpus.earlier
    inventory = None
    if settings.subwords:
        inventory = Inventory.of(
            corpus.words, settings, earlier.embeddings.subwords if earlier else None
        )
    rng = np.random.default_rng(settings.seed)
    descent = Descent(recipe, corpus.counts, inventory)
    for matrix in (descent.words, descent.parts):
        scatter(matrix, rng)
    turned = method.publishes_outputs and not inventory
    own, contexts = (
        (descent.contexts, descent.words) if turned else (descent.words, descent.contexts)
    )
    if earlier:
        earlier.restore(corpus.words, own, contexts, descent.parts, inventory)

    course = Course(engine.length, corpus.words_read, (recipe.negative + 1) * math.log(2))
    losses = watch(engine.run(descent, rng), course, settings, progress)

    vectors = inventory.compose(own, descent.parts) if inventory else own
    centre = np.zeros((1, recipe.dim), np.float32)
    if turned:
        centre[:] = vectors.mean(axis=0, dtype=np.float64)
        vectors -= centre
    if earlier:
        earlier.align(corpus.words, corpus.counts, vectors, contexts, descent.parts, centre)
    subwords = None
    if inventory:  # Half precision is ample for the rows that only unseen words use.
        subwords = Subwords(inventory.ngrams, inventory.buckets, descent.parts.astype(np.float16))
    figures = {"loss": losses, **engine.figures}
    return Learnt(vectors, settings, figures, {"contexts": contexts, "centre": centre[0]}, subwords)


def _recipe(method: Predictor, counts: Ids, settings: TrainingSettings) -> Recipe:
    words = int(counts.sum())
    window = LONGEST_REACH if settings.whole_line else settings.window or method.window
    sample = default_sample(counts) if settings.sample is None else settings.sample
    # Five epochs suit 16 million words or more. A smaller corpus gains from up to twenty, and
    # overfits past that, unless it is so tiny that its vectors have barely moved.
    epochs = max(5, min(20_000 / words**0.5, 20), min(500_000 / words, 200))
    # Among a handful of words, one step moves the same rows many times over, and would overshoot.
    kept = counts * keep_chances(counts, sample)[:-1].astype(float)
    repeats = (
        min(2 * window, method.inputs_per_step) * (settings.negative + 1) * kept.max() / kept.sum()
    )
    return Recipe(
        learn=method.learn,
        dim=settings.dim,
        window=window,
        shrinks=not settings.whole_line,
        negative=settings.negative,
        noise_exponent=settings.noise_exponent,
        epochs=settings.epochs or round(epochs),
        sample=sample,
        rate=settings.learning_rate or min(method.rate, 1 / float(repeats)),
        threads=settings.thread_count,
    )
