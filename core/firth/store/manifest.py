"""A version's manifest: what its files hold, and how the model was made."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Self

import orjson
from pydantic import BaseModel, ValidationError
from xxhash import xxh3_128_hexdigest

from firth.errors import StoreError
from firth.search.tuning import IndexReport
from firth.subwords import Ngrams
from firth.text import TextRules

FORMAT = 1


class FileRecord(BaseModel, frozen=True):
    size: int
    xxh3_128: str


class Provenance(BaseModel, frozen=True):
    """How a model came to be. The service shows this, so it holds no path or credential."""

    settings: dict[str, Any] = {}
    corpus: dict[str, Any] = {}
    figures: dict[str, Any] = {}


class Description(Provenance, frozen=True):
    """What a user may want to know of a version."""

    name: str
    version: str
    created: datetime
    words: int
    dim: int
    text: TextRules
    index: IndexReport | None
    subwords: Ngrams | None = None


class Manifest(Description, frozen=True):
    format: int = FORMAT
    files: dict[str, FileRecord]
    """The arrays that queries need, each in <key>.npy."""
    training_files: dict[str, FileRecord]
    dimensions: Sequence[str] | None = None

    @property
    def size(self) -> int:
        """The bytes that serving this version takes."""
        return sum(record.size for record in self.files.values())

    def description(self) -> dict[str, Any]:
        fields = ["name", "version", *Description.model_fields]
        values = self.model_dump(mode="json")
        return {field: values[field] for field in fields}

    def to_json(self) -> bytes:
        content = self.model_dump(mode="json")
        return orjson.dumps({**content, "checksum": _checksum(content)}, option=orjson.OPT_INDENT_2)

    @classmethod
    def from_json(cls, data: bytes, label: object) -> Self:
        try:
            content = dict(orjson.loads(data))
            if content["format"] > FORMAT:
                raise StoreError(
                    f"{label} is in store format {content['format']}, and this Firth reads up to "
                    f"format {FORMAT}. Upgrade Firth."
                )
            if content.pop("checksum") == _checksum(content):
                return cls.model_validate(content)
        except (ValueError, TypeError, KeyError, ValidationError):
            pass
        raise damaged(label, "its manifest is not as it was written")


def _checksum(content: dict[str, Any]) -> str:
    return xxh3_128_hexdigest(orjson.dumps(content, option=orjson.OPT_SORT_KEYS))


def damaged(label: object, cause: str) -> StoreError:
    return StoreError(
        f"{label} is damaged or half written: {cause}. Restore it, or promote another version."
    )
