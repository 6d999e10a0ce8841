"""A Ray actor that trains its own copy of the vectors on its own shards."""

import time
from dataclasses import replace
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np
import ray

from firth.arrays import Floats, Ids
from firth_trainer.cluster.encoding import Stretch
from firth_trainer.cluster.merging import Changes, apply, changes_in, merge
from firth_trainer.corpus.id_file import IdFile
from firth_trainer.descent import Descent, Recipe, epoch_jobs
from firth_trainer.losses import Outcome
from firth_trainer.subwords.inventory import Inventory

Share: TypeAlias = list[Changes]
"""The changes to one worker's share of the rows, in each matrix."""


class Worker:
    def prepare(
        self,
        method: str,
        recipe: Recipe,
        counts: Ids,
        inventory: Inventory | None,
        stretches: list[Stretch],
    ) -> None:
        # The kernel goes by name: a pickled one would miss the cache, and be compiled again.
        learn = import_module(f"firth_trainer.{method}").METHOD.learn
        self._descent = Descent(replace(recipe, learn=learn), counts, inventory)
        self._ids = IdFile()
        for stretch in stretches:
            self._ids.append(ray.get(stretch.ids)[stretch.part])

    def start_from(self, vectors: list[Floats]) -> None:
        for matrix, start in zip(self._descent.matrices, vectors, strict=True):
            matrix[:, : start.shape[1]] = start
        self._bases = [matrix.copy() for matrix in self._descent.matrices]

    def train(
        self, seed: list[int], epoch: int, turn: int, turns: int, workers: int
    ) -> tuple[Any, ...]:
        """Take one turn of an epoch. Return its outcome and time, then each worker's share."""
        started, rng = time.perf_counter(), np.random.default_rng([*seed, epoch])
        due = epoch_jobs(self._descent.recipe, len(self._ids), epoch, rng, turn, turns)
        outcome = Outcome.of_all(self._descent.run(self._ids, due)), time.perf_counter() - started
        pairs = [*zip(self._descent.matrices, self._bases, strict=True)]
        return outcome, *([changes_in(*pair, n, workers) for pair in pairs] for n in range(workers))

    def merge(self, *shares: Share) -> Share:
        return [merge(changes) for changes in zip(*shares, strict=True)]

    def accept(self, *shares: Share) -> None:
        for share in shares:
            for changes, base, live in zip(share, self._bases, self._descent.matrices, strict=True):
                apply(changes, base, live)
