"""From a request's bytes to the fields of a query."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import unquote_plus

import orjson
from starlette.types import Message, Receive, Scope

from firth.errors import InvalidInputError, TooLargeError, at_capacity

BODIES_IN_MEMORY = 8
PATIENCE_SECONDS = 30  # For a whole body, so that stalled uploads cannot hold that memory.


def parameters(query_string: bytes) -> dict[str, Any]:
    try:
        pairs = [part.partition("=") for part in query_string.decode().split("&") if part]
        found = {name: unquote_plus(value, errors="strict") for name, _, value in pairs}
    except UnicodeDecodeError:
        raise InvalidInputError("The query string must be percent-encoded UTF-8.") from None
    if len(found) < len(pairs):
        raise InvalidInputError("The query string gives a parameter twice; give each once.")
    return found


class Bodies:
    """Reads JSON bodies, within a limit for each and another for all that are being answered."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._held = 0

    @asynccontextmanager
    async def fields(self, scope: Scope, receive: Receive) -> AsyncIterator[dict[str, Any]]:
        """Yield the body's fields, with those of the query string, such as `model`."""
        self._check(int(dict(scope["headers"]).get(b"content-length", 0)))
        body, more = bytearray(), True
        deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
        try:
            while more:
                message = await _before(deadline, receive)
                chunk, more = message.get("body", b""), message.get("more_body", False)
                body += chunk
                self._held += len(chunk)
                self._check(len(body))
                if self._held > BODIES_IN_MEMORY * self._limit:
                    raise at_capacity()
            yield parameters(scope["query_string"]) | _json_object(body)
        finally:
            self._held -= len(body)

    def _check(self, size: int) -> None:
        if size > self._limit:
            raise TooLargeError(
                f"The body is over {self._limit:,} bytes (FIRTH_MAX_BODY). Send it in parts."
            )


async def _before(deadline: float, receive: Receive) -> Message:
    try:
        async with asyncio.timeout_at(deadline):
            return await receive()
    except TimeoutError:
        raise InvalidInputError(f"The body did not come within {PATIENCE_SECONDS} s.") from None


def _json_object(body: bytearray) -> dict[str, Any]:
    try:
        value = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise InvalidInputError(
            f"The body is not JSON, which has no NaN or Infinity either: {error}."
        ) from None
    if not isinstance(value, dict):
        raise InvalidInputError("The body must be a JSON object.")
    return value
