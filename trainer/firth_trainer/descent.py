"""Run stochastic gradient descent on all threads, without locks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from queue import SimpleQueue
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from firth.arrays import Array, Floats, Ids
from firth.parallel import ordered_map
from firth_trainer.corpus.id_file import IdFile
from firth_trainer.losses import Outcome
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
    centres: int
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


class Descent:
    """The vectors in training: the input rows of `words` and their `parts`, and `contexts`.

    Cores that write the same rows take them from each other's caches, at up to a third of the run
    time. So each thread has its own copy of the commonest words' rows, below the shared ones.
    Those words come often enough to settle within one job, and so their changes are averaged.
    """

    def __init__(self, recipe: Recipe, counts: Ids, inventory: Inventory | None) -> None:
        self.recipe, self.counts, self.inventory = recipe, counts, inventory
        self._chances = keep_chances(counts, recipe.sample)
        self._noise = noise_table(counts, recipe.noise_exponent)
        each = counts * (self._chances[:-1] / 2**32) * recipe.epochs / recipe.threads
        hot = int(np.cumprod(each[:MOST_HOT_WORDS] >= HOT_OCCURRENCES).sum())
        self._hot = hot = hot if recipe.threads > 1 else 0
        words, parts = len(counts), len(inventory.buckets) if inventory else 0
        spare = recipe.threads * hot
        self._inputs = padded_zeros(words + spare + parts, recipe.dim)
        self._outputs = padded_zeros(words + spare, recipe.dim)
        self.matrices = self._inputs[:words], self._inputs[words + spare :], self._outputs[:words]
        self.words, self.parts, self.contexts = (m[:, : recipe.dim] for m in self.matrices)
        rows = inventory.rows + np.uint32(words + spare) if inventory else np.zeros(0)
        self._idle: SimpleQueue[tuple[Workspace, Spelling | None]] = SimpleQueue()
        for thread in range(recipe.threads):
            work = Workspace.of(
                recipe.negative, recipe.dim, recipe.centres, hot, words + thread * hot
            )
            spelling = (
                Spelling.of(inventory.starts, rows, 2 * recipe.window + recipe.centres, recipe.dim)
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


class Engine(Protocol):
    """Takes a descent through all of its epochs, over `length` ids."""

    length: int
    figures: dict[str, Any]

    def run(self, descent: Descent, rng: np.random.Generator) -> Iterator[Outcome]: ...


class ThisMachine:
    def __init__(self, ids: IdFile) -> None:
        self._ids, self.length = ids, len(ids)
        self.figures: dict[str, Any] = {}

    def run(self, descent: Descent, rng: np.random.Generator) -> Iterator[Outcome]:
        epochs = (
            epoch_jobs(descent.recipe, self.length, n, rng) for n in range(descent.recipe.epochs)
        )
        return descent.run(self._ids, chain.from_iterable(epochs))


def epoch_jobs(
    recipe: Recipe, length: int, epoch: int, rng: np.random.Generator, turn: int = 0, turns: int = 1
) -> Iterator[Job]:
    """Cut an epoch into stretches, in a new order, and yield those of one of its turns.

    The rate falls to zero over all epochs.
    """
    cost = recipe.dim * (recipe.window if recipe.shrinks else 20) * (recipe.negative + 1)
    size = max(min(JOB_IDS, JOB_MULTIPLICATIONS // cost, length // 16), 512)
    count = -(-length // size)
    seeds, starts = rng.integers(1 << 62, size=count), size * rng.permutation(count)
    for step in range(count * turn // turns, count * (turn + 1) // turns):
        start, done = starts.item(step), (epoch + (step + 0.5) / count) / recipe.epochs
        part = slice(start, min(start + size, length))
        yield Job(part, recipe.rate * (1 - done), seeds.item(step))
