"""Bring versions from the store into the service: those it serves, and those that requests pin."""

import asyncio
import logging
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import gettempdir
from typing import NamedTuple

from firth.errors import FirthError, StoreError, UnavailableError, at_capacity
from firth.snapshot import Snapshot
from firth.store.names import Reference
from firth.store.store import Store

log = logging.getLogger("firth")

MOST_WAITING_PINS = 16
MOST_PINNED = 32  # Each holds a few open files.
FIRST_PAUSE, LONGEST_PAUSE = 1, 60  # Seconds.


class _Refusal(NamedTuple):
    stamps: dict[str, str]
    pause: float
    until: float
    cause: str


class Loader:
    """Copies, checks, maps and warms a version.

    One that failed is read again at once if its files change. If they do not, the cause may have
    been a lost connection or a full cache folder, so it is tried after a pause that doubles.
    """

    def __init__(self, cache: Path | None) -> None:
        self._cache = cache or Path(gettempdir())
        self._refused: dict[Reference, _Refusal] = {}

    def load(self, store: Store, reference: Reference) -> Snapshot:
        with store.failing_to(f"list {reference}"):
            stamps = store.storage.stamps(f"{reference.name}/{reference.tag}")
        pause: float = FIRST_PAUSE
        if (refusal := self._refused.get(reference)) and refusal.stamps == stamps:
            if time.monotonic() < refusal.until:
                raise StoreError(refusal.cause)
            pause = min(2 * refusal.pause, LONGEST_PAUSE)
        try:
            snapshot = Snapshot.load(store, reference, self._cache)
        except FirthError as error:
            self._refused[reference] = _Refusal(stamps, pause, time.monotonic() + pause, str(error))
            raise StoreError(str(error)) from error
        snapshot.warm()
        return snapshot

    def forget_refusals(self, *, all_of_them: bool) -> None:
        stale = math.inf if all_of_them else time.monotonic() - LONGEST_PAUSE
        self._refused = {key: r for key, r in self._refused.copy().items() if r.until > stale}


class Pinned:
    """The versions that only requests name. They load one at a time, and the least used goes."""

    def __init__(self, store: Store, loader: Loader, limit: int) -> None:
        self._store = store
        self._loader = loader
        self._limit = limit
        self._lock = threading.Lock()
        self._held: OrderedDict[Reference, Snapshot] = OrderedDict()
        self._loading: dict[Reference, Future[Snapshot]] = {}
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="firth-pinning")

    async def get(self, reference: Reference) -> Snapshot:
        with self._lock:
            if reference in self._held:
                self._held.move_to_end(reference)
                return self._held[reference]
            if reference not in self._loading:
                if len(self._loading) >= MOST_WAITING_PINS:
                    raise at_capacity()
                self._loading[reference] = self._thread.submit(self._load, reference)
            loading = self._loading[reference]
        return await asyncio.shield(asyncio.wrap_future(loading))

    def find(self, reference: Reference) -> Snapshot | None:
        return self._held.get(reference)

    def drop(self, unwanted: Callable[[Reference], bool]) -> None:
        with self._lock:
            dropped = [self._held.pop(key) for key in list(self._held) if unwanted(key)]
        dropped.clear()  # Unmapping takes a while, so it happens outside the lock.

    def _load(self, reference: Reference) -> Snapshot:
        try:
            self._make_room(self._store.manifest(self._store.resolve(reference)).size, reference)
            snapshot = self._loader.load(self._store, reference)
            with self._lock:
                self._held[reference] = snapshot
            return snapshot
        except StoreError as error:  # Its message may have the store's path.
            log.warning("Cannot load the pinned %s: %s", reference, error)
            raise StoreError(f"{reference} cannot be loaded; the log says why.") from None
        finally:
            with self._lock:
                del self._loading[reference]

    def _make_room(self, size: int, reference: Reference) -> None:
        if size > self._limit:
            raise UnavailableError(
                f"{reference} takes {size:,} bytes, and pinned versions get {self._limit:,} "
                "(FIRTH_PINNED_BYTES). Raise that, or give the version an alias."
            )
        kept: set[Reference] = set()
        with self._lock:
            for key, snapshot in reversed(self._held.items()):
                size += snapshot.manifest.size
                if size <= self._limit and len(kept) + 1 < MOST_PINNED:
                    kept.add(key)
        self.drop(lambda key: key not in kept)
