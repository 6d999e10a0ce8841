"""What skip-gram and CBOW share: their defaults, their start, and the way to a result."""

import math
from dataclasses import dataclass

import numpy as np

from firth.progress import Progress
from firth.subwords import Subwords
from firth_trainer.corpus.encoding import Counted
from firth_trainer.descent import Descent, Engine, Kernel, Recipe
from firth_trainer.learnt import Learnt
from firth_trainer.losses import Course, watch
from firth_trainer.negative_sampling import MOST_INPUTS
from firth_trainer.sampling import default_sample, keep_chances, scatter
from firth_trainer.settings import TrainingSettings
from firth_trainer.subwords.inventory import Inventory

LONGEST_REACH = 1000
# Windows that share a step share their negatives, which then pull as many times harder. Past this
# rate for all of them together, that costs about 0.02 on analogies.
JOINT_RATE = 0.08
# The rate times the pairs of one step that move one row. Training diverges from about 1.2 on one
# thread, and from 0.9 on two that race for the row.
MOST_PULL = 0.3
LEAST_PACE = 0.2  # Of the usual rate, when going on. New words must still learn.


@dataclass(frozen=True)
class Predictor:
    """A method's kernel, and its defaults."""

    learn: Kernel
    rate: float
    window: int
    inputs_per_step: int
    centres_per_step: int = 1
    publishes_outputs: bool = False
    """The output vectors, less their mean, in place of the input ones; never with subwords."""


def fit_by_prediction(
    method: Predictor,
    corpus: Counted,
    engine: Engine,
    settings: TrainingSettings,
    progress: Progress,
) -> Learnt:
    earlier, inventory = corpus.earlier, None
    if settings.subwords:
        known = earlier.embeddings.subwords if earlier else None
        inventory = Inventory.of(corpus.words, settings, known)
    recipe = _recipe(method, corpus, engine.length, inventory, settings)
    settings = settings.with_defaults(
        window=recipe.window, epochs=recipe.epochs, sample=recipe.sample, learning_rate=recipe.rate
    )
    rng = np.random.default_rng(settings.seed)
    descent = Descent(recipe, corpus.counts_in_all, inventory)
    for matrix in (descent.words, descent.parts):
        scatter(matrix, rng)
    at_start = descent.words[:, :2].copy()
    turned = method.publishes_outputs and not inventory
    own, contexts = (
        (descent.contexts, descent.words) if turned else (descent.words, descent.contexts)
    )
    if earlier:
        earlier.restore(corpus.earlier_rows, own, contexts, descent.parts, inventory)

    # A trained model may be surprised by new text, and so start worse than one that knows nothing.
    first_loss = (recipe.negative + 1) * math.log(2) * (3 if earlier else 1)
    course = Course(engine.length, corpus.words_read, first_loss)
    losses = watch(engine.run(descent, rng), course, settings, progress)

    # A word that met no context has only its random start, unless it has n-grams or a past.
    unmoved = (descent.words[:, :2] == at_start).all(axis=1) & (inventory is None)
    vectors = inventory.compose(own, descent.parts) if inventory else own
    centre = np.zeros((1, recipe.dim), np.float32)
    if turned:
        centre[:] = vectors.mean(axis=0, dtype=np.float64)
        vectors -= centre
    if earlier:
        earlier.align(corpus.earlier_rows, corpus.counts, vectors, contexts, descent.parts, centre)
        unmoved[corpus.earlier_rows] = False
    vectors[unmoved] = 0
    subwords = None
    if inventory:  # Half precision is ample for the rows that only unseen words use.
        subwords = Subwords(inventory.ngrams, inventory.buckets, descent.parts.astype(np.float16))
    figures = {"loss": losses, **engine.figures}
    return Learnt(vectors, settings, figures, {"contexts": contexts, "centre": centre[0]}, subwords)


def _recipe(
    method: Predictor,
    corpus: Counted,
    length: int,
    inventory: Inventory | None,
    settings: TrainingSettings,
) -> Recipe:
    counts, new_words = corpus.counts_in_all, int(corpus.counts.sum())
    words = int(counts.sum())
    if corpus.earlier and words == new_words:  # An imported model has seen much, but kept no count.
        words += 10**8
    window = LONGEST_REACH if settings.whole_line else settings.window or method.window
    sample = default_sample(counts) if settings.sample is None else settings.sample
    # Five epochs suit 16 million words or more. A smaller corpus gains from up to twenty, and
    # overfits past that, unless it is so tiny that its vectors have barely moved.
    epochs = max(5, min(20_000 / words**0.5, 20), min(500_000 / words, 200))

    # A little new text must not undo what much old text taught.
    rate = method.rate * max((new_words / words) ** 0.5, LEAST_PACE)
    # Among a handful of words, one step moves the same rows many times over, and would overshoot.
    kept = counts * keep_chances(counts, sample)[:-1].astype(float)
    shares = kept / kept.sum()
    pairs = min(2 * window, method.inputs_per_step) * (settings.negative + 1)
    steady = MOST_PULL / float(pairs * shares.max())
    if inventory:  # So would the words within reach, through the n-grams that they share.
        in_reach = min(2 * window, new_words / max(length - new_words, 1))
        rate /= max(in_reach * inventory.overlap(shares), 1)
    rate = settings.learning_rate or min(rate, steady)
    centres = min(method.centres_per_step, MOST_INPUTS / window, min(JOINT_RATE, steady) / rate)
    return Recipe(
        learn=method.learn,
        dim=settings.dim,
        window=window,
        shrinks=not settings.whole_line,
        centres=max(int(centres), 1),
        negative=settings.negative,
        noise_exponent=settings.noise_exponent,
        epochs=settings.epochs or round(epochs),
        sample=sample,
        rate=rate,
        threads=settings.thread_count,
    )
