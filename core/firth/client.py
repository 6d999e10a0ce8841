"""A model on a server."""

import os
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import unquote, urlencode

import orjson

from firth.api import Queries
from firth.errors import FirthError, InvalidInputError, UnavailableError, error_from, quoted
from firth.queries.base import Answer, Query

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse, HTTPConnectionPool

KEPT_CONNECTIONS = 64
LONGEST_URL = 65_535


class Client(Queries):
    """Has the query methods and errors of a loaded model. Threads and forks may share it."""

    def __init__(
        self, url: str, model: str | None = None, *, api_key: str | None = None, timeout: float = 60
    ) -> None:
        import urllib3

        try:
            parts = urllib3.util.parse_url(url)
        except ValueError:
            parts = urllib3.util.Url()
        if parts.scheme not in ("http", "https") or not parts.host:
            raise InvalidInputError("The service's URL must be like http://HOST:PORT, or https.")
        if not (isinstance(timeout, int | float) and timeout > 0):
            raise InvalidInputError(f"The timeout must be seconds above 0, not {quoted(timeout)}.")
        if not (key := (api_key or "").strip()).isprintable():
            raise InvalidInputError("The API key has a line end or an invisible character in it.")
        headers = urllib3.make_headers(basic_auth=unquote(parts.auth) if parts.auth else None)
        headers["content-type"] = "application/json"
        if key:  # A header's characters are its bytes, and the service compares those of UTF-8.
            headers["authorization"] = f"Bearer {key.encode().decode('latin-1')}"
        self.model = model
        self._prefix = (parts.path or "").rstrip("/")
        self._connect = partial(
            urllib3.connection_from_url,
            url,
            headers=headers,
            timeout=timeout,
            retries=False,
            maxsize=KEPT_CONNECTIONS,
        )
        # By process: on its parent's connections, a fork would read the replies to others' queries.
        self._pools: dict[int, HTTPConnectionPool] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections. A later query opens a new one."""
        if pool := self._pools.pop(os.getpid(), None):
            pool.close()

    @property
    def info(self) -> dict[str, Any]:
        model = self.model or self._send("GET", "/v1/models", {})["default_model"]
        (described,) = self._send("GET", "/v1/models", {"model": model})["models"]
        return {k: v for k, v in described.items() if k not in ("aliases", "versions")}

    def ask(self, query: Query) -> Answer:
        chosen = {} if self.model is None else {"model": self.model}
        return self._send(*query.route, chosen | query.model_dump(exclude_defaults=True))

    def _send(self, method: str, path: str, fields: dict[str, Any]) -> Answer:
        from urllib3.exceptions import HTTPError

        target, body = self._prefix + path, None
        try:
            if method == "POST":
                body = orjson.dumps(fields)
            else:
                target += f"?{urlencode(fields)}"
        except (TypeError, UnicodeError) as error:
            raise InvalidInputError(f"The query cannot be sent: {error}.") from error
        if len(target) > LONGEST_URL:
            raise InvalidInputError(f"The query does not fit in a URL of {LONGEST_URL:,} bytes.")
        pool = self._pools.get(pid := os.getpid()) or self._pools.setdefault(pid, self._connect())
        try:
            return _answer_in(pool.urlopen(method, target, body), path)
        except HTTPError as error:
            host = f"{pool.host}:{pool.port}"
            raise UnavailableError(f"No answer from the service at {host}: {error}.") from error


def _answer_in(response: "BaseHTTPResponse", path: str) -> Answer:
    content: Answer = {}
    with suppress(ValueError, TypeError):
        content = dict(orjson.loads(response.data))
    if response.status == 200 and ("version" in content or "default_model" in content):
        return content
    if {"type", "detail"} <= content.keys():
        raise error_from(content)
    failure = UnavailableError if response.status >= 500 else FirthError
    raise failure(f"{path} answered {response.status}, and not as Firth does.")
