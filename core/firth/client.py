"""A model on a server."""

from typing import Any, Self
from urllib.parse import urlencode, urlsplit

import orjson

from firth.api import Queries
from firth.errors import FirthError, InvalidInputError, UnavailableError, error_from
from firth.queries.base import Answer, Query

KEPT_CONNECTIONS = 64
LONGEST_URL = 65_535


class Client(Queries):
    """Has the query methods and errors of a loaded model. It may be shared among threads."""

    def __init__(
        self, url: str, model: str | None = None, *, api_key: str | None = None, timeout: float = 60
    ) -> None:
        import urllib3

        if not url.lower().startswith(("http://", "https://")):
            raise InvalidInputError("The service's URL must start with http:// or https://.")
        headers = {"content-type": "application/json"}
        if api_key:
            headers["authorization"] = f"Bearer {api_key.strip()}"
        try:
            self._pool = urllib3.connection_from_url(
                url, headers=headers, timeout=timeout, retries=False, maxsize=KEPT_CONNECTIONS
            )
        except ValueError as error:
            raise InvalidInputError("The service's URL has no valid host and port.") from error
        self._prefix = urlsplit(url).path.rstrip("/")
        self.model = model

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()

    @property
    def info(self) -> dict[str, Any]:
        listing = self._send("GET", "/v1/models", {})
        described = self._send(
            "GET", "/v1/models", {"model": self.model or listing["default_model"]}
        )
        return {k: v for k, v in described["models"][0].items() if k not in ("aliases", "versions")}

    def ask(self, query: Query) -> Answer:
        chosen = {} if self.model is None else {"model": self.model}
        return self._send(*query.route, chosen | query.model_dump(exclude_defaults=True))

    def _send(self, method: str, path: str, fields: dict[str, Any]) -> Answer:
        from urllib3.exceptions import HTTPError

        target, body = self._prefix + path, None
        if method == "POST":
            body = orjson.dumps(fields)
        elif len(target := f"{target}?{urlencode(fields)}") > LONGEST_URL:
            raise InvalidInputError(f"The query does not fit in a URL of {LONGEST_URL:,} bytes.")
        try:
            response = self._pool.urlopen(method, target, body)
        except HTTPError as error:
            host = f"{self._pool.host}:{self._pool.port}"
            raise UnavailableError(f"No answer from the service at {host}: {error}.") from error
        kind = response.headers.get("content-type", "").partition(";")[0]
        if kind == "application/problem+json":
            raise error_from(orjson.loads(response.data))
        if kind != "application/json" or response.status != 200:
            failure = UnavailableError if response.status >= 500 else FirthError
            raise failure(f"{path} answered {response.status}, and not as Firth does.")
        answer: Answer = orjson.loads(response.data)
        return answer
