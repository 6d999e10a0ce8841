"""Run epochs of stochastic gradient descent on all threads, without locks."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from queue import SimpleQueue
from typing import TypeAlias

import numpy as np

from firth.arrays import Array, Floats, slices
from firth.errors import InvalidInputError
from firth.parallel import ordered_map
from firth.progress import Progress, Step
from firth_trainer.corpus.encoding import Corpus
from firth_trainer.learnt import Learnt
from firth_trainer.negative_sampling import Workspace
from firth_trainer.sampling import keep_chances, noise_table, subsample
from firth_trainer.settings import TrainingSettings
from firth_trainer.simd import padded_zeros

NOISE_EXPONENT = 0.75
JOB_IDS = 1 << 16
JOB_MULTIPLICATIONS = 1 << 28  # A few hundredths of a second, so that Ctrl-C is prompt.
HOT_OCCURRENCES = 20_000
MOST_HOT_WORDS = 256

Kernel: TypeAlias = Callable[
    [Array, Floats, Floats, Array, int, float, int, Workspace], tuple[float, int]
]


@dataclass(frozen=True)
class Job:
    epoch: int
    part: slice
    rate: float
    seed: int


def descend(
    learn: Kernel, corpus: Corpus, settings: TrainingSettings, progress: Progress
) -> Learnt:
    """Train input and output vectors with a kernel, and return them with each epoch's loss."""
    assert settings.epochs is not None
    assert settings.sample is not None
    size, dim, threads = len(corpus.words), settings.dim, settings.thread_count
    rng = np.random.default_rng(settings.seed)
    chances = keep_chances(corpus.counts, settings.sample)
    noise = noise_table(corpus.counts, NOISE_EXPONENT)

    # Cores that write the same rows take them from each other's caches, at up to a third of the
    # run time. So each thread has its own copy of the commonest words' rows, below the shared
    # ones. Those words come often enough to settle within one job: their changes are averaged.
    occurrences = corpus.counts * (chances[:-1] / 2**32) * settings.epochs / threads
    hot = int((occurrences[:MOST_HOT_WORDS] >= HOT_OCCURRENCES).sum()) if threads > 1 else 0
    inputs, outputs = (padded_zeros(size + threads * hot, dim) for _ in range(2))
    for part in slices(size, 1 << 14):
        uniform = rng.random((part.stop - part.start, dim), np.float32)
        inputs[part, :dim] = (uniform - 0.5) * (2 / dim)
    idle: SimpleQueue[Workspace] = SimpleQueue()
    for thread in range(threads):
        idle.put(Workspace.of(settings.negative, dim, hot, size + thread * hot))

    def run(job: Job) -> tuple[Job, float, int]:
        ids = corpus.ids.read(job.part)
        ids = ids[: subsample(ids, chances, job.seed)]
        work = idle.get()
        own = slice(work.own_rows, work.own_rows + hot)
        before = inputs[own], outputs[own] = inputs[:hot].copy(), outputs[:hot].copy()
        loss, pairs = learn(ids, inputs, outputs, noise, settings.window, job.rate, ~job.seed, work)
        with np.errstate(all="ignore"):
            for matrix, start in zip((inputs, outputs), before, strict=True):
                matrix[:hot] += (matrix[own] - start) / threads
        idle.put(work)
        return job, loss, pairs

    untrained = (settings.negative + 1) * math.log(2)
    length, words = len(corpus.ids), corpus.words_read
    losses: list[float] = []
    done, loss, pairs = 0, 0.0, 0
    for job, job_loss, job_pairs in ordered_map(run, _jobs(length, settings, rng), threads):
        loss, pairs = loss + job_loss, pairs + job_pairs
        done += job.part.stop - job.part.start
        if not loss <= 10 * untrained * pairs:
            raise _diverged(settings, job.epoch, loss / pairs)
        progress(Step("Training", done, length * settings.epochs, words * done // length))
        if done % length == 0 and pairs:
            losses.append(loss / pairs)
            progress(f"Epoch {job.epoch} of {settings.epochs}: loss {losses[-1]:.4f}")
            loss, pairs = 0.0, 0
    if not losses:
        raise InvalidInputError("Subsampling left no pairs to learn from. Raise --sample.")
    if losses[-1] > 1.1 * untrained or not np.isfinite(inputs).all():
        raise _diverged(settings, settings.epochs, losses[-1])
    return Learnt(
        inputs[:size, :dim], settings, {"loss": losses}, {"contexts": outputs[:size, :dim]}
    )


def _jobs(length: int, settings: TrainingSettings, rng: np.random.Generator) -> Iterator[Job]:
    """Cut each epoch into stretches, in a new order each time, at a rate that falls to zero."""
    assert settings.epochs is not None
    assert settings.learning_rate is not None
    cost = settings.dim * settings.window * (settings.negative + 1)
    size = max(min(JOB_IDS, JOB_MULTIPLICATIONS // cost, length // 16), 512)
    count = -(-length // size)
    for epoch in range(settings.epochs):
        seeds = rng.integers(1 << 62, size=count).tolist()
        for step, place in enumerate(rng.permutation(count).tolist()):
            part = slice(place * size, min((place + 1) * size, length))
            elapsed = (epoch + (step + 0.5) / count) / settings.epochs
            yield Job(epoch + 1, part, settings.learning_rate * (1 - elapsed), seeds[step])


def _diverged(settings: TrainingSettings, epoch: int, loss: float) -> InvalidInputError:
    return InvalidInputError(
        f"Training diverged in epoch {epoch} (the loss reached {loss:.3g}), and nothing was "
        f"published. Lower --learning-rate, which is {settings.learning_rate:g}."
    )
