"""Threads that answer queries while the event loop goes on with probes and look-ups."""

import asyncio
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeAlias

from firth.errors import FirthError, at_capacity
from firth.queries.base import Context, Query
from firth.queries.searching import answer_together
from firth.search.index import one_thread
from firth_service.replies import JsonReply, reply_to

Work: TypeAlias = Callable[[Context, Sequence[Any]], list[JsonReply]]


def answer_one(context: Context, query: Query) -> JsonReply:
    try:
        return reply_to(query.answer(context))
    except FirthError as error:
        return reply_to(error)


def answer_each(context: Context, queries: Sequence[Query]) -> list[JsonReply]:
    return [answer_one(context, query) for query in queries]


def answer_searches(context: Context, queries: Sequence[Any]) -> list[JsonReply]:
    return [reply_to(outcome) for outcome in answer_together(context, queries)]


class _Job(NamedTuple):
    context: Context
    query: Query
    future: "asyncio.Future[JsonReply]"


class Workers:
    """A bounded queue before a few threads. A free thread takes its share of the jobs as one batch.

    Nothing waits for a batch to fill, so a lone request is not delayed; under load the batches
    grow by themselves, and share the cost of each scan. Only the event loop calls the methods.
    """

    def __init__(self, work: Work, threads: int, batch: int, capacity: int) -> None:
        self._work = work
        self._batch = batch
        self._capacity = capacity
        self._threads = self._idle = threads
        self._under_way = 0
        self._waiting: deque[_Job] = deque()
        self._batches: SimpleQueue[list[_Job] | None] = SimpleQueue()

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        for _ in range(self._threads):
            threading.Thread(target=self._run, name="firth-worker", daemon=True).start()

    def stop(self) -> None:
        for _ in range(self._threads):
            self._batches.put(None)

    @property
    def full(self) -> bool:
        return len(self._waiting) >= self._capacity

    def submit(self, context: Context, query: Query) -> "asyncio.Future[JsonReply]":
        if self.full:
            raise at_capacity()
        if self._idle and not self._waiting:
            self._loop.call_soon(self._hand_out)  # After the other requests that came with it.
        future = self._loop.create_future()
        self._waiting.append(_Job(context, query, future))
        return future

    def _hand_out(self) -> None:
        # With a share left over, threads do not all finish at once and then wait for the loop.
        shares = self._threads + (self._threads > 1)
        share = min(-(-(len(self._waiting) + self._under_way) // shares), self._batch)
        while self._idle and self._waiting:
            size = min(share, len(self._waiting))
            self._batches.put([self._waiting.popleft() for _ in range(size)])
            self._idle -= 1
            self._under_way += size

    def _run(self) -> None:
        with one_thread():
            while self._run_batch(self._batches.get()):
                pass

    def _run_batch(self, jobs: list[_Job] | None) -> bool:
        """A call of its own, so that an idle thread holds no reference to an old version."""
        if jobs is None:
            return False
        by_context = defaultdict(list)
        for job in jobs:
            by_context[job.context].append(job)
        done: list[tuple[_Job, JsonReply | Exception]] = []
        for context, alike in by_context.items():
            try:
                done += zip(alike, self._work(context, [job.query for job in alike]), strict=True)
            except Exception as error:
                done += [(job, error) for job in alike]
        self._loop.call_soon_threadsafe(self._finish, done)
        return True

    def _finish(self, done: list[tuple[_Job, JsonReply | Exception]]) -> None:
        for job, outcome in done:
            if job.future.cancelled():
                continue
            if isinstance(outcome, Exception):
                job.future.set_exception(outcome)
            else:
                job.future.set_result(outcome)
        # A lone thread shares its core with the loop. It loses nothing by resting until these
        # replies are out and the next requests are in, and its batch is then twice as large.
        self._rest(3 if self._threads == 1 else 0, len(done))

    def _rest(self, turns: int, finished: int) -> None:
        if turns:
            self._loop.call_soon(self._rest, turns - 1, finished)
        else:
            self._idle += 1
            self._hand_out()
            self._under_way -= finished  # Only now, since their callers will soon be back.
