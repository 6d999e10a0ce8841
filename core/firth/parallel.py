"""Work on all the cores that this process may really use."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")


@cache
def cores() -> int:
    """Count the usable cores, under both the affinity mask and a container's CPU quota."""
    from joblib import cpu_count

    return int(cpu_count())


@cache
def _libraries() -> Any:
    return ThreadpoolController()


def blas_threads(count: int) -> AbstractContextManager[object]:
    """Hold NumPy's matrix products to `count` threads; it reads no CPU quota by itself."""
    limit: AbstractContextManager[object] = _libraries().limit(limits=count, user_api="blas")
    return limit


def ordered_map(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Like `map`, on threads, and never more than a few items ahead of its consumer.

    The calling thread only waits, so Ctrl-C reaches it at once, even during a long native call.
    """
    pool = ThreadPoolExecutor(threads, thread_name_prefix="firth")
    running: deque[Future[R]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def matrix_map(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """`ordered_map` for work that multiplies matrices, which must not start threads of its own."""
    with blas_threads(1):
        yield from ordered_map(work, items, threads)
