"""Each setting of the service, declared once: an option of `firth serve`, and a variable."""

import os
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import DirectoryPath, Field, SecretStr

from firth.errors import InvalidInputError
from firth.settings import Settings
from firth.store.names import DEFAULT_NAME


class ServiceSettings(Settings):
    store: str | None = Field(None, description="the model store (default: ./models)")
    host: str = Field("127.0.0.1", description="address to listen on")
    port: int = Field(8000, ge=0, le=65535, description="port to listen on")
    poll_interval: float = Field(
        1, gt=0, le=86_400, description="seconds between looks at the store"
    )
    default_model: str = Field(DEFAULT_NAME, description="the model of a request that names none")
    cache_dir: DirectoryPath | None = Field(
        None, description="folder for private copies of the served versions (default: TMPDIR)"
    )
    access_log: bool = Field(False, description="log every request")
    log_format: Literal["json", "text"] | None = Field(
        None, description="json or text (default: text on a terminal, and else json)"
    )
    cors_origins: str = Field("", description="web origins that may call, separated by commas")
    drain_seconds: int = Field(
        25, ge=1, description="longest wait for requests under way, on SIGTERM"
    )
    pinned_bytes: int = Field(1 << 30, ge=0, description="most bytes of versions that requests pin")
    max_k: int = Field(1000, ge=1, description="most neighbours of one query")
    max_batch: int = Field(10_000, ge=1, description="most words or texts in a batch")
    max_results: int = Field(1_000_000, ge=1, description="most neighbours in a whole batch")
    max_matrix: int = Field(1000, ge=1, description="most words in a matrix, map, axis or sum")
    max_body: int = Field(8 << 20, ge=1, description="most bytes in a body")
    max_waiting: int = Field(256, ge=1, description="most searches that wait, for each core")
    reply_cache: int = Field(64 << 20, ge=0, description="most bytes of remembered replies")
    api_key: SecretStr | None = Field(None, description="bearer token for every route in /v1")
    admin_token: SecretStr | None = Field(None, description="bearer token for /v1/admin/reload")

    @classmethod
    def from_environment(cls, given: Mapping[str, Any]) -> Self:
        """Take from FIRTH_* variables whatever was not given."""
        found = {name: os.environ.get(f"FIRTH_{name.upper()}") for name in cls.model_fields}
        # Kubernetes sets FIRTH_PORT=tcp://... in every pod beside a Service named firth.
        if "://" in (found["port"] or ""):
            del found["port"]
        if found["api_key"] is not None and not found["api_key"].strip():
            raise InvalidInputError("FIRTH_API_KEY is empty. Set it to a key, or unset it.")
        return cls.of({name: value for name, value in found.items() if value} | dict(given))
