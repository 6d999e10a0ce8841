"""Skip-gram on one-thread Ray workers, beside one machine: python -m benchmarks.cluster TEXT..."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from gensim.test.utils import datapath

import firth
from benchmarks.measuring import print_row
from firth.progress import silent
from firth_trainer import train
from firth_trainer.cluster.merging import Changes
from firth_trainer.cluster.rounds import Rounds
from firth_trainer.cluster.worker import Share, Worker


class Averaging(Worker):
    """The plain rule, for comparison: the mean of the workers' copies."""

    def merge(self, *shares: Share) -> Share:
        merged = []
        for changes in zip(*shares, strict=True):
            rows = np.unique(np.concatenate([change.rows for change in changes]))
            amounts = np.zeros((len(rows), changes[0].amounts.shape[1]), np.float32)
            for change in changes:
                amounts[rows.searchsorted(change.rows)] += change.amounts
            merged.append(Changes(rows, amounts / np.float32(len(changes))))
        return merged


def killing_a_worker():
    """Return a listener that kills a worker in the middle of the third epoch."""
    killed = []

    def listen(event: object) -> None:
        if (
            getattr(event, "stage", "") == "Training"
            and event.done > 0.49 * event.total
            and not killed
        ):
            killed.append(
                next(
                    p for p in psutil.Process().children(True) if p.name().startswith("ray::Worker")
                )
            )
            killed[0].kill()

    return listen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", type=Path)
    parser.add_argument(
        "--runs", nargs="+", default=["1", "2", "4", "8", "2-killed", "2-mean", "4-mean", "8-mean"]
    )
    arguments = parser.parse_args()
    with TemporaryDirectory() as store:

        def measure(label: str, **options: object) -> firth.Model:
            model = train(arguments.corpus, store=store, name=label, **options)
            (score,) = firth.evaluate(
                model, analogies=datapath("questions-words.txt"), most_frequent=30_000
            )
            cells, figures = [], model.info["figures"]
            if merges := figures.get("merges"):
                cells = [
                    f"epochs {merges * figures['round_seconds']:.1f} s",
                    f"{merges} merges of {figures['merge_bytes'] / 1e6:.0f} MB",
                    f"{figures['merge_seconds']:.2f} s each",
                    f"{figures['replaced']} lost",
                ]
            taken = f"{figures['training_seconds']:.1f} s"
            print_row(label, f"{len(model):,} words", f"{score.value:.3f}", taken, *cells)
            return model

        alone = measure("one-machine")
        for label in arguments.runs:
            workers, _, variant = label.partition("-")
            Rounds.worker_class = Averaging if variant == "mean" else Worker
            progress = killing_a_worker() if variant == "killed" else silent
            model = measure(
                label, ray="local", ray_workers=int(workers), threads=1, progress=progress
            )
            print_row("differing words", len(set(model.words) ^ set(alone.words)))


if __name__ == "__main__":
    main()
