"""Progress, on standard error: a live bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from firth.progress import Progress, Step

LOG_SECONDS = 10


class _Pace:
    """Words a second and the time left, within the present stage."""

    def __init__(self) -> None:
        self.stage = ""
        self._since = self._last = time.monotonic()

    def describe(self, step: Step) -> str:
        now = time.monotonic()
        if step.stage != self.stage:
            self.stage, self._since = step.stage, self._last
        self._last = now
        seconds = max(now - self._since, 1e-6)
        parts = [f"{step.words / seconds:,.0f} words/s"] if step.words else []
        if step.total and step.done:
            left = timedelta(seconds=round(max(seconds * (step.total / step.done - 1), 0)))
            parts = [f"{min(step.done / step.total, 1):.0%}", *parts, f"{left} left"]
        return ", ".join(parts)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _logged()
        return

    from rich import progress as rich
    from rich.console import Console

    pace = _Pace()
    columns = (rich.TextColumn("{task.description}"), rich.BarColumn(), "{task.fields[pace]}")
    with rich.Progress(*columns, console=Console(stderr=True), transient=True) as bars:

        def show(event: Step | str) -> None:
            if isinstance(event, str):
                bars.console.print(event, markup=False, highlight=False, emoji=False)
                return
            if not bars.tasks or (event.stage, event.total) != (pace.stage, bars.tasks[0].total):
                for task in bars.task_ids:
                    bars.remove_task(task)
                bars.add_task(event.stage, total=event.total, pace="")
            bars.update(bars.task_ids[0], completed=event.done, pace=pace.describe(event))

        yield show


def _logged() -> Progress:
    pace = _Pace()
    status, printed = "", time.monotonic()

    def show(event: Step | str) -> None:
        nonlocal status, printed
        if isinstance(event, str):
            line = f"{event} ({status})" if event.startswith("Epoch") else event
        else:
            status = pace.describe(event)
            if time.monotonic() - printed < LOG_SECONDS:
                return
            line = f"{event.stage}: {status}" if status else event.stage
        print(line, file=sys.stderr, flush=True)
        printed = time.monotonic()

    return show
