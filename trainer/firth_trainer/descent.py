"""Run stochastic gradient descent on all threads, without locks."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from queue import SimpleQueue
from typing import NamedTuple, TypeAlias

import numpy as np

from firth.arrays import Array, Floats, Ids
from firth.errors import InvalidInputError
from firth.parallel import ordered_map
from firth.progress import Progress, Step
from firth_trainer.corpus.id_file import IdFile
from firth_trainer.negative_sampling import Workspace
from firth_trainer.sampling import keep_chances, noise_table, subsample
from firth_trainer.simd import padded_zeros
from firth_trainer.subwords.inventory import Inventory
from firth_trainer.subwords.kernel import Spelling
from firth_trainer.windows import Plan

JOB_IDS = 1 << 16
JOB_MULTIPLICATIONS = 1 << 28  # A few hundredths of a second, so that stopping is prompt.
HOT_OCCURRENCES = 20_000
MOST_HOT_WORDS = 256

Kernel: TypeAlias = Callable[
    [Array, Floats, Floats, Plan, Workspace, Spelling | None], tuple[float, int]
]


@dataclass(frozen=True)
class Recipe:
    """The settings of a descent, with nothing left to choose."""

    learn: Kernel
    dim: int
    window: int
    shrinks: bool
    negative: int
    noise_exponent: float
    epochs: int
    sample: float
    rate: float
    threads: int


class Job(NamedTuple):
    part: slice
    rate: float
    seed: int


class Outcome(NamedTuple):
    ids: int
    loss: float
    predictions: int


class Descent:
    """The vectors in training. `inputs` has the words' rows and then the n-grams'.

    Cores that write the same rows take them from each other's caches, at up to a third of the run
    time. So each thread has its own copy of the commonest words' rows, below the shared ones.
    Those words come often enough to settle within one job, and so their changes are averaged.
    """

    def __init__(self, recipe: Recipe, counts: Ids, inventory: Inventory | None) -> None:
        self.recipe = recipe
        self._chances = keep_chances(counts, recipe.sample)
        self._noise = noise_table(counts, recipe.noise_exponent)
        each = counts * (self._chances[:-1] / 2**32) * recipe.epochs / recipe.threads
        hot = int(np.cumprod(each[:MOST_HOT_WORDS] >= HOT_OCCURRENCES).sum())
        self._hot = hot = hot if recipe.threads > 1 else 0
        words, parts = len(counts), len(inventory.buckets) if inventory else 0
        spare = recipe.threads * hot
        self._inputs = padded_zeros(words + spare + parts, recipe.dim)
        self._outputs = padded_zeros(words + spare, recipe.dim)
        self.words = self._inputs[:words, : recipe.dim]
        self.parts = self._inputs[words + spare :, : recipe.dim]
        self.contexts = self._outputs[:words, : recipe.dim]
        rows = inventory.rows + np.uint32(words + spare) if inventory else np.zeros(0)
        self._idle: SimpleQueue[tuple[Workspace, Spelling | None]] = SimpleQueue()
        for thread in range(recipe.threads):
            work = Workspace.of(recipe.negative, recipe.dim, hot, words + thread * hot)
            spelling = (
                Spelling.of(inventory.starts, rows, recipe.window, recipe.dim)
                if inventory
                else None
            )
            self._idle.put((work, spelling))

    def run(self, ids: IdFile, jobs: Iterable[Job]) -> Iterator[Outcome]:
        return ordered_map(lambda job: self._run(ids, job), jobs, self.recipe.threads)

    def _run(self, file: IdFile, job: Job) -> Outcome:
        recipe, hot, matrices = self.recipe, self._hot, (self._inputs, self._outputs)
        ids = file.read_lines(job.part)
        ids = ids[: subsample(ids, self._chances, job.seed)]
        work, spelling = self._idle.get()
        visible = spelling.live if spelling else self._inputs
        plan = Plan(visible, self._noise, recipe.window, recipe.shrinks, job.rate, ~job.seed)
        try:
            own = slice(work.own_rows, work.own_rows + hot)
            before = self._inputs[own], self._outputs[own] = [m[:hot].copy() for m in matrices]
            loss, predictions = recipe.learn(ids, *matrices, plan, work, spelling)
            with np.errstate(all="ignore"):
                for matrix, start in zip(matrices, before, strict=True):
                    matrix[:hot] += (matrix[own] - start) / recipe.threads
        finally:
            self._idle.put((work, spelling))
        return Outcome(job.part.stop - job.part.start, loss, predictions)


def epoch_jobs(recipe: Recipe, length: int, epoch: int, rng: np.random.Generator) -> list[Job]:
    """Cut an epoch into stretches, in a new order, at a rate that falls to zero over all epochs."""
    cost = recipe.dim * (recipe.window if recipe.shrinks else 20) * (recipe.negative + 1)
    size = max(min(JOB_IDS, JOB_MULTIPLICATIONS // cost, length // 16), 512)
    count = -(-length // size)
    seeds = rng.integers(1 << 62, size=count).tolist()
    return [
        Job(
            slice(place * size, min((place + 1) * size, length)),
            recipe.rate * (1 - (epoch + (step + 0.5) / count) / recipe.epochs),
            seeds[step],
        )
        for step, place in enumerate(rng.permutation(count).tolist())
    ]


def watch(
    outcomes: Iterable[Outcome], recipe: Recipe, length: int, words: int, progress: Progress
) -> list[float]:
    """Follow a descent to its end, stop it if it diverges, and return each epoch's mean loss."""
    untrained = (recipe.negative + 1) * math.log(2)
    losses: list[float] = []
    done, loss, predictions = 0, 0.0, 0
    for outcome in outcomes:
        epoch = done // length + 1
        done, loss, predictions = (
            done + outcome.ids,
            loss + outcome.loss,
            predictions + outcome.predictions,
        )
        if not loss <= 10 * untrained * predictions:
            raise diverged(recipe.rate, epoch, loss / predictions)
        progress(Step("Training", done, length * recipe.epochs, words * done // length))
        if done % length == 0 and predictions:
            losses.append(loss / predictions)
            progress(f"Epoch {epoch} of {recipe.epochs}: loss {losses[-1]:.4f}")
            loss, predictions = 0.0, 0
    if not losses:
        raise InvalidInputError("Subsampling left no pairs to learn from. Raise --sample.")
    if losses[-1] > 1.1 * untrained:
        raise diverged(recipe.rate, recipe.epochs, losses[-1])
    return losses


def diverged(rate: float, epoch: int, loss: float) -> InvalidInputError:
    return InvalidInputError(
        f"Training diverged in epoch {epoch} (the loss reached {loss:.3g}), and nothing was "
        f"published. Lower --learning-rate, which is {rate:g}."
    )
