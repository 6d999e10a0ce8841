"""Word vectors: `firth.load()` opens a model, which has a method for each query."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from firth.api import Neighbor
from firth.client import Client
from firth.errors import (
    FirthError,
    InvalidInputError,
    NotPromotedError,
    StoreError,
    TooLargeError,
    UnauthorizedError,
    UnavailableError,
    UnknownListError,
    UnknownModelError,
    UnknownWordError,
)
from firth.evaluation import evaluate
from firth.model import Model, load, publish, set_list

if TYPE_CHECKING:
    from firth.formats.exporting import export_file
    from firth.formats.importing import import_file

__all__ = [
    "Client",
    "FirthError",
    "InvalidInputError",
    "Model",
    "Neighbor",
    "NotPromotedError",
    "StoreError",
    "TooLargeError",
    "UnauthorizedError",
    "UnavailableError",
    "UnknownListError",
    "UnknownModelError",
    "UnknownWordError",
    "evaluate",
    "export_file",
    "import_file",
    "load",
    "publish",
    "set_list",
]

_LAZY = {"export_file": "firth.formats.exporting", "import_file": "firth.formats.importing"}


def __getattr__(name: str) -> Any:
    """Import the file formats only for those who use them."""
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module 'firth' has no attribute {name!r}")
