"""Drive the workers: each trains, each merges its share of the rows, and all take the result.

So no node sends or receives more than about twice the model in a round, however many there are.
The driver keeps the last merge, from which any worker can be started again.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import ray
from ray.exceptions import (
    NodeDiedError,
    ObjectLostError,
    OutOfMemoryError,
    RayActorError,
    RayError,
    WorkerCrashedError,
)

from firth.errors import UnavailableError
from firth.progress import Progress, Step
from firth_trainer.cluster.connection import Crew
from firth_trainer.cluster.encoding import Stretch
from firth_trainer.cluster.merging import apply
from firth_trainer.cluster.worker import Worker
from firth_trainer.descent import Descent
from firth_trainer.losses import Outcome

# Merges in each epoch. The more workers, the sooner their copies drift apart.
MERGES_PER_WORKER, FEWEST_MERGES = 3, 8
IDS_PER_ROW = 50  # The most that a worker trains on between merges, for each word of the model.
FEWEST_IDS = 100_000  # Less would not be worth a round.
MOST_FAILURES_IN_A_ROW = 5
WAIT_FOR_ROOM_SECONDS = 600
_LOSSES = (RayActorError, NodeDiedError, ObjectLostError, OutOfMemoryError, WorkerCrashedError)


class Rounds:
    """An engine for `fit_by_prediction`."""

    worker_class: type[Worker] = Worker

    def __init__(
        self, method: str, stretches: list[Stretch], crew: Crew, progress: Progress
    ) -> None:
        self._method, self._threads, self._progress = method, crew.threads, progress
        self._stretches: list[list[Stretch]] = [
            [] for _ in range(min(crew.workers, len(stretches)))
        ]
        loads = np.zeros(len(self._stretches), np.int64)
        for stretch in sorted(stretches, key=lambda stretch: -stretch.length):
            self._stretches[lightest := int(loads.argmin())].append(stretch)
            loads[lightest] += stretch.length
        self.length = int(loads.sum())
        self.figures: dict[str, Any] = {"workers": len(loads), "merges": 0, "replaced": 0}
        self._workers: list[Any] = []

    def run(self, descent: Descent, rng: np.random.Generator) -> Iterator[Outcome]:
        count, seed = len(self._stretches), int(rng.integers(1 << 62))
        most_ids = IDS_PER_ROW * max(len(descent.words), 20_000)
        turns = max(MERGES_PER_WORKER * count, FEWEST_MERGES, -(-self.length // count // most_ids))
        turns = min(turns, -(-self.length // count // FEWEST_IDS))
        try:
            for epoch, turn in np.ndindex(descent.recipe.epochs, turns):
                yield self._round_whatever_fails(descent, seed, epoch, turn, turns)
        finally:
            self._stop()

    def _round_whatever_fails(self, descent: Descent, *place: int) -> Outcome:
        for _ in range(MOST_FAILURES_IN_A_ROW):
            try:
                if not self._workers:
                    self._start(descent)
                return self._round(descent, *place)
            except RayError as error:
                if not isinstance(getattr(error, "cause", error), _LOSSES):
                    raise
                failure = error
                self.figures["replaced"] += 1
                self._progress("A worker was lost. Going on from the last merge.")
                self._stop()  # The others are in mid-round, so they too start from the last merge.
        raise failure

    def _round(self, descent: Descent, seed: int, *place: int) -> Outcome:
        count, started = len(self._workers), time.perf_counter()
        trained = [
            worker.train.options(num_returns=1 + count).remote([seed, number], *place, count)
            for number, worker in enumerate(self._workers)
        ]
        outcomes, *shares = zip(*trained, strict=True)
        merged = [w.merge.remote(*share) for w, share in zip(self._workers, shares, strict=True)]
        accepted = [worker.accept.remote(*merged) for worker in self._workers]
        done, seconds = zip(*ray.get(list(outcomes)), strict=True)
        results = ray.get(merged)
        ray.get(accepted)
        size = 0
        for share in results:
            for changes, matrix in zip(share, descent.matrices, strict=True):
                apply(changes, matrix, matrix)
                size += changes.rows.nbytes + changes.amounts.nbytes
        taken = time.perf_counter() - started
        self._note(round_seconds=taken, merge_seconds=taken - max(seconds), merge_bytes=size)
        return Outcome.of_all(done)

    def _note(self, **measured: float) -> None:
        """Keep the means over all merges."""
        self.figures["merges"] += 1
        for name, value in measured.items():
            mean = self.figures.get(name, 0)
            self.figures[name] = mean + (value - mean) / self.figures["merges"]

    def _start(self, descent: Descent) -> None:
        self._progress(Step("Starting workers"))
        recipe = replace(descent.recipe, learn=None, threads=self._threads)  # type: ignore[arg-type]
        actor = ray.remote(num_cpus=self._threads, scheduling_strategy="SPREAD")(self.worker_class)
        # Lost shards are encoded again now, before the workers take every core.
        shards = [*{stretch.ids for own in self._stretches for stretch in own}]
        ray.wait(shards, num_returns=len(shards), fetch_local=False, timeout=WAIT_FOR_ROOM_SECONDS)
        self._workers = [actor.remote() for _ in self._stretches]
        alive = [worker.__ray_ready__.remote() for worker in self._workers]
        if ray.wait(alive, num_returns=len(alive), timeout=WAIT_FOR_ROOM_SECONDS)[1]:
            raise UnavailableError(
                f"The cluster has no room for {len(alive)} workers of {self._threads} cores. "
                "Lower --ray-workers or --threads."
            )
        fixed = [ray.put(value) for value in (descent.counts, descent.inventory)]
        vectors = ray.put([matrix[:, : recipe.dim].copy() for matrix in descent.matrices])
        ready = []
        for worker, own in zip(self._workers, self._stretches, strict=True):
            ready.append(worker.prepare.remote(self._method, recipe, *fixed, own))
            ready.append(worker.start_from.remote(vectors))
        ray.get(ready)

    def _stop(self) -> None:
        while self._workers:
            ray.kill(self._workers.pop())
