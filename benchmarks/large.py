"""Publish, start and reload a model of 3 million words: python -m benchmarks.large STORE

An empty STORE is filled first; it needs 9 GB, and TMPDIR as much again. The service and wrk share
two cores.
"""

import argparse
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil

import firth
from benchmarks.generated import clustered
from benchmarks.load import Load, serving, write_targets, wrk
from benchmarks.measuring import FIRTH, print_row
from firth.releases import promote_version
from firth.store.names import Reference, new_version
from firth.store.store import Store

CORES = "0,1"


def fill(folder: Path, count: int) -> None:
    """Publish one version, and copy it to stand for the next."""
    words, vectors = clustered(count, 300)
    started, used = time.perf_counter(), time.process_time()
    model = firth.publish(words, vectors, store=folder)
    seconds, used = time.perf_counter() - started, time.process_time() - used
    print_row("publishing", f"{seconds:.0f} s ({used:.0f} s of CPU)", model.info["index"])
    versions = folder / "default"
    shutil.copytree(versions / model.version, versions / new_version(datetime.now(UTC)))


def show(name: str, load: Load) -> None:
    assert not load.broken + load.refused, load
    print_row(name, f"{load.rate:,.0f}/s, p50 {load.p50_ms:.1f} ms, p99 {load.p99_ms:.1f} ms")


def reload(url: str, store: Store, version: str) -> float:
    time.sleep(1)
    started = time.perf_counter()
    promote_version(store, Reference("default", version))
    with httpx.Client(trust_env=False) as http:
        while http.get(f"{url}/v1/models").json()["models"][0]["version"] != version:
            time.sleep(0.1)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--words", type=int, default=3_000_000)
    parser.add_argument("--connections", type=int, default=2)
    parser.add_argument("--seconds", type=int, default=35, help="long enough for a reload")
    arguments = parser.parse_args()
    store = Store.at(arguments.store)
    if not store.promoted_models():
        fill(arguments.store, arguments.words)
    first, second = store.versions("default")
    promote_version(store, Reference("default", first))
    manifest = store.manifest(Reference("default", first))
    size = manifest.files["vectors"].size
    numbers = np.random.default_rng(1).permutation(manifest.words)[:200_000]
    with TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        before, during = (
            write_targets(
                Path(scratch, name), "/v1/neighbors", ({"word": f"word{n}"} for n in part)
            )
            for name, part in zip("ab", np.array_split(numbers, 2), strict=True)
        )
        started = time.perf_counter()
        with serving([*FIRTH, "serve", "--store", arguments.store], CORES) as (url, pid):
            print_row("ready after", f"{time.perf_counter() - started:.1f} s")

            def show_memory(name: str) -> None:
                held = psutil.Process(pid).memory_info().rss
                print_row(name, f"{held / 1e9:.2f} GB, {held / size:.2f}x the vectors")

            show("unrepeated words", wrk(url, before, 4, arguments.connections, CORES))
            show_memory("memory")
            reloading = pool.submit(reload, url, store, second)
            load = wrk(url, during, arguments.seconds, arguments.connections, CORES)
            assert reloading.done(), "The reload outlasted the load: raise --seconds."
            show(f"with a reload of {reloading.result():.1f} s", load)
            show_memory("memory after it")


if __name__ == "__main__":
    main()
