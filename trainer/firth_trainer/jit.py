"""Compile kernels with Numba, and cache them where an edit to any of them is noticed."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable
from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing, so they go without Numba's reference counts, which are atomic.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


@cache
def _cache_folder() -> Path | None:
    """Return a writable folder named after the kernels' source, if there can be one.

    Numba checks only a function's own file, and would keep code inlined from an older neighbour.
    """
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    stamp = xxh3_64_hexdigest(b"".join(text for text in sources if b"jit" in text))
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("firth")) / stamp
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def kernel(function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL."""
    folder = _cache_folder()
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(F, numba.njit(cache=folder is not None, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = before


def inlined(function: F) -> F:
    """Compile a function into the kernels that call it.

    With `njit`, it would be compiled again for each argument that starts as a constant.
    """
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, register_jitable(**options, **_OPTIONS)(function))


def template(function: F) -> F:
    """Paste a function into its callers, so that it may take a compiled function as an argument."""
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))
