"""The routes of the core's queries."""

import inspect
from typing import Annotated, Any
from urllib.parse import unquote_plus

import fastapi
from starlette.types import ASGIApp, Receive, Scope, Send

from firth.errors import FirthError, InvalidInputError
from firth.queries import QUERIES
from firth.queries.base import Query
from firth_service.answering import Answerer
from firth_service.metrics import Metrics
from firth_service.openapi import problems
from firth_service.replies import JsonReply, reply_to


def declare_queries(app: fastapi.FastAPI, answerer: Answerer) -> None:
    """Give FastAPI a route for each query, from which it writes the OpenAPI description."""
    for kind in QUERIES:
        method, path = kind.route

        async def endpoint(query: Query) -> JsonReply:
            return await answerer.answer(query)

        endpoint.__annotations__["query"] = Annotated[kind, fastapi.Query()]
        summary, _, description = inspect.cleandoc(kind.__doc__ or "").partition("\n\n")
        app.add_api_route(
            path,
            endpoint,
            methods=[method],
            summary=summary,
            description=description or None,
            operation_id=kind.__name__.removesuffix("Query"),
            response_model=kind.reply,
            responses=problems(404, 422, 503),
            tags=["queries"],
        )


class QueryShortcut:
    """Middleware that parses the queries' requests itself, and passes all others on.

    FastAPI's routing and dependency solving take about as long as a search does.
    """

    def __init__(self, app: ASGIApp, answerer: Answerer, metrics: Metrics) -> None:
        self._app = app
        self._answerer = answerer
        self._metrics = metrics
        self._kinds = {kind.route: kind for kind in QUERIES}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        kind = self._kinds.get((scope.get("method", ""), scope.get("path", "")))
        if kind is None:
            return await self._app(scope, receive, send)
        try:
            reply = await self._answerer.answer(kind.of(_parameters(scope["query_string"])))
        except FirthError as error:
            reply = reply_to(error)
        if reply.unknown_words:
            self._metrics.unknown_words.inc(reply.unknown_words)
        return await reply(scope, receive, send)


def _parameters(query_string: bytes) -> dict[str, Any]:
    try:
        pairs = [part.partition("=") for part in query_string.decode().split("&") if part]
        found = {name: unquote_plus(value, errors="strict") for name, _, value in pairs}
    except UnicodeDecodeError:
        raise InvalidInputError("The query string must be percent-encoded UTF-8.") from None
    if len(found) < len(pairs):
        raise InvalidInputError("The query string gives a parameter twice; give each once.")
    return found
