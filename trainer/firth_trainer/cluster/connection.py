"""Join a Ray cluster, or start one on this machine."""

import logging
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from firth.errors import FirthError, InvalidInputError, UnavailableError, quoted
from firth.parallel import cores
from firth_trainer.settings import TrainingSettings

PATIENCE_SECONDS = 8


@dataclass(frozen=True)
class Crew:
    workers: int
    threads: int


@contextmanager
def connected(settings: TrainingSettings) -> Iterator[Crew]:
    """Yield how many workers there will be, with how many threads each."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ModuleNotFoundError:
        raise InvalidInputError("--ray needs the extra: pip install '.[ray]'") from None
    with ExitStack() as stack:
        if not ray.is_initialized():  # A caller's own connection is used, and left open.
            if settings.ray == "local":
                stack.enter_context(on_loopback())
            try:
                ray.init(**_options(settings), logging_level=logging.ERROR, log_to_driver=False)
            except ConnectionError as error:
                raise _unreachable(settings.ray) from error
            stack.callback(ray.shutdown)
        cpus = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        crew = _crew(cpus, settings)
        if sum(count // crew.threads for count in cpus) < crew.workers:
            raise InvalidInputError(
                f"The cluster's {sum(cpus)} cores have no room for {crew.workers} workers of "
                f"{crew.threads}. Start more nodes first, or lower --ray-workers or --threads."
            )
        try:
            yield crew
        except ray.exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", None), FirthError):
                raise cause from None
            failure = f"The cluster failed, and nothing was published: {error}"
            raise UnavailableError(failure) from error


@contextmanager
def on_loopback() -> Iterator[None]:
    """Keep Ray from putting this machine's outside address in the place of 127.0.0.1.

    Its switch is a variable, for the processes that it starts, which it reads once on import.
    """
    from ray._private import ray_constants

    variable, before = ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR, ray_constants.ENABLE_RAY_CLUSTER
    os.environ[variable], ray_constants.ENABLE_RAY_CLUSTER = "0", False
    try:
        yield
    finally:
        os.environ[variable], ray_constants.ENABLE_RAY_CLUSTER = str(int(before)), before


def _options(settings: TrainingSettings) -> dict[str, Any]:
    if settings.ray == "local":
        crew = _crew([cores()], settings)
        cpus = max(crew.workers * crew.threads, cores())
        return {
            "address": "local",
            "num_cpus": cpus,
            "num_gpus": 0,
            "include_dashboard": False,
            "_node_ip_address": "127.0.0.1",
        }
    if settings.ray != "auto":
        # Ray itself would go on trying for many minutes.
        check = [
            sys.executable,
            "-m",
            "ray.scripts.scripts",
            "health-check",
            f"--address={settings.ray}",
        ]
        try:
            subprocess.run(check, check=True, capture_output=True, timeout=PATIENCE_SECONDS)
        except subprocess.SubprocessError:
            raise _unreachable(settings.ray) from None
    return {"address": settings.ray}


def _crew(cpus: list[int], settings: TrainingSettings) -> Crew:
    """By default, a worker on each node, with all the cores of the smallest."""
    nodes = [count for count in cpus if count] or [1]
    workers = settings.ray_workers or len(nodes)
    on_each_node = -(-workers // len(nodes))
    return Crew(workers, settings.threads or max(min(nodes) // on_each_node, 1))


def _unreachable(address: str | None) -> UnavailableError:
    return UnavailableError(
        f"No Ray cluster answers at {quoted(address)}. Give its head's HOST:PORT (usually 6379), "
        "which must run this version of Ray, or --ray local."
    )
