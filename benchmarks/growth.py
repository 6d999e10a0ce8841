"""How each figure grows from one size to the next."""

from collections import defaultdict

from benchmarks.measuring import Timing, duration, print_row


class Ledger:
    """Each figure's values, in the order of the sizes. Its methods return a cell to print."""

    def __init__(self) -> None:
        self._figures: dict[str, list[float]] = defaultdict(list)

    def time(self, label: str, seconds: float) -> str:
        self._figures[f"{label}, time"].append(seconds)
        return duration(seconds)

    def memory(self, label: str, megabytes: float) -> str:
        self._figures[f"{label}, memory"].append(megabytes)
        return f"{megabytes:.0f} MB"

    def process(self, label: str, timing: Timing) -> str:
        return f"{self.time(label, timing.seconds)}, {self.memory(label, timing.peak_mb)}"

    def report(self, count: int = 15) -> None:
        growth = {label: v[-1] / v[-2] for label, v in self._figures.items() if len(v) > 1}
        if growth:
            print(f"\nOf {len(growth)} figures, these grew most with the last tenfold input\n")
        for label in sorted(growth, key=growth.get, reverse=True)[:count]:
            print_row(label, f"{growth[label]:.1f}x")
