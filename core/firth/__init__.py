"""Word vectors: `firth.load()` opens a model, which has a method for each query."""

from firth.api import Neighbor
from firth.errors import (
    FirthError,
    InvalidInputError,
    NotPromotedError,
    StoreError,
    UnauthorizedError,
    UnavailableError,
    UnknownModelError,
    UnknownWordError,
)
from firth.model import Model, load, publish

__all__ = [
    "FirthError",
    "InvalidInputError",
    "Model",
    "Neighbor",
    "NotPromotedError",
    "StoreError",
    "UnauthorizedError",
    "UnavailableError",
    "UnknownModelError",
    "UnknownWordError",
    "load",
    "publish",
]
