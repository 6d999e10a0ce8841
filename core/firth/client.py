"""A model on a server."""

from typing import Any, Self

import orjson

from firth.api import Queries
from firth.errors import FirthError, InvalidInputError, UnavailableError, error_from
from firth.queries.base import Answer, Query


class Client(Queries):
    """Has the query methods and errors of a loaded model. It may be shared among threads."""

    def __init__(
        self, url: str, model: str | None = None, *, api_key: str | None = None, timeout: float = 60
    ) -> None:
        import httpx

        self.model = model
        headers = {"authorization": f"Bearer {api_key}"} if api_key else {}
        self._http = httpx.Client(base_url=url, headers=headers, timeout=timeout)
        if self._http.base_url.scheme not in ("http", "https"):
            raise InvalidInputError("The service's URL must start with http:// or https://.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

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
        import httpx

        try:
            if method == "GET":
                response = self._http.get(path, params=fields)
            else:
                headers = {"content-type": "application/json"}
                response = self._http.post(path, content=orjson.dumps(fields), headers=headers)
        except httpx.InvalidURL as error:
            raise InvalidInputError(f"The query does not fit in a URL: {error}.") from error
        except httpx.HTTPError as error:
            host = self._http.base_url.netloc.decode()
            raise UnavailableError(f"No answer from the service at {host}: {error}.") from error
        kind = response.headers.get("content-type", "").partition(";")[0]
        if kind == "application/problem+json":
            raise error_from(orjson.loads(response.content))
        if kind != "application/json" or not response.is_success:
            failure = UnavailableError if response.is_server_error else FirthError
            raise failure(f"{path} answered {response.status_code}, and not as Firth does.")
        answer: Answer = orjson.loads(response.content)
        return answer
