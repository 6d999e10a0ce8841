"""The names of models, versions and aliases."""

import re
import secrets
from datetime import UTC, datetime
from typing import NamedTuple, Self

from firth.errors import InvalidInputError, quoted

DEFAULT_NAME = "default"

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,62}")
_VERSION = re.compile(r"\d{8}T\d{9}Z-[0-9a-f]{6}", re.ASCII)


def is_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None


def is_version(text: str) -> bool:
    return _VERSION.fullmatch(text) is not None


def checked_name(text: str) -> str:
    if not is_name(text):
        raise InvalidInputError(
            f"{quoted(text)} cannot be a name. Use up to 63 ASCII letters, digits, dots, dashes "
            "and underscores, and start with a letter or a digit."
        )
    return text


def new_version(now: datetime) -> str:
    """Return an id that sorts by time, to the millisecond, and is never used again."""
    stamp = f"{now.astimezone(UTC):%Y%m%dT%H%M%S%f}"[:-3]
    return f"{stamp}Z-{secrets.token_hex(3)}"


def version_time(version: str) -> datetime:
    return datetime.strptime(version.partition("-")[0], "%Y%m%dT%H%M%S%f%z")


class Reference(NamedTuple):
    """`name`, `name@version` or `name@alias`. No tag means the current version."""

    name: str
    tag: str | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        name, at, tag = text.partition("@")
        return cls(name, tag if at and tag != "current" else None)

    def __str__(self) -> str:
        return self.name if self.tag is None else f"{self.name}@{self.tag}"
