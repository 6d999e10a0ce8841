"""Word vectors: `firth.load()` opens a model, which has a method for each query."""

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
from firth.model import Model, load, publish, set_list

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
    "load",
    "publish",
    "set_list",
]
