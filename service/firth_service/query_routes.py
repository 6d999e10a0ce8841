"""The routes of the core's queries."""

import inspect
from typing import Annotated

import fastapi
import orjson
from starlette.types import ASGIApp, Receive, Scope, Send

from firth.errors import FirthError, at_capacity
from firth.queries import QUERIES, EmbeddingsQuery
from firth.queries.base import Query
from firth_service.access import API_KEY
from firth_service.answering import Answerer
from firth_service.metrics import Metrics
from firth_service.openapi import problems
from firth_service.parsing import Bodies, parameters
from firth_service.reloader import Reloader
from firth_service.replies import JsonReply, reply_to
from firth_service.settings import ServiceSettings


def declare_queries(app: fastapi.FastAPI, answerer: Answerer, reloader: Reloader) -> None:
    """Give FastAPI a route for each query, from which it writes the OpenAPI description."""
    for kind in QUERIES:
        method, path = kind.route

        async def endpoint(query: Query) -> JsonReply:
            return await answerer.answer(reloader.catalog, query)

        endpoint.__annotations__["query"] = (
            Annotated[kind, fastapi.Query()] if method == "GET" else kind
        )
        summary, _, description = inspect.cleandoc(kind.__doc__ or "").partition("\n\n")
        app.add_api_route(
            path,
            endpoint,
            methods=[method],
            summary=summary,
            description=description or None,
            operation_id=kind.__name__.removesuffix("Query"),
            response_model=kind.reply,
            responses=problems(401, 404, 413, 422, 503),
            dependencies=[API_KEY],
            tags=["queries"],
        )


class QueryShortcut:
    """Middleware that parses the queries' requests itself, and passes all others on.

    FastAPI's routing and dependency solving take about as long as a search does.
    """

    def __init__(
        self,
        app: ASGIApp,
        settings: ServiceSettings,
        answerer: Answerer,
        reloader: Reloader,
        metrics: Metrics,
    ) -> None:
        self._app = app
        self._answerer = answerer
        self._reloader = reloader
        self._metrics = metrics
        self._bodies = Bodies(settings.max_body)
        self._refusal = reply_to(at_capacity())
        self._kinds = {kind.route: kind for kind in QUERIES}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        method, path = scope.get("method", ""), scope.get("path", "")
        kind = self._kinds.get((method, path))
        if kind is None:
            return await self._app(scope, receive, send)
        catalog = self._reloader.catalog
        try:
            if method == "POST":
                async with self._bodies.fields(scope, receive) as fields:
                    reply = await self._answerer.answer(catalog, kind.of(fields))
            elif cached := catalog.replies.get(key := (path, scope["query_string"])):
                reply = cached
            elif self._answerer.has_no_room_for(kind):
                reply = self._refusal
            else:
                reply = await self._answerer.answer(catalog, kind.of(parameters(key[1])))
                catalog.replies.put(key, reply)
        except FirthError as error:
            reply = reply_to(error)
        if kind is EmbeddingsQuery and reply.status_code >= 400:
            problem = orjson.loads(reply.body)  # OpenAI's clients show only a `message`.
            reply = JsonReply(problem | {"message": problem["detail"]}, reply.status_code)
        if reply.unknown_words:
            self._metrics.unknown_words.inc(reply.unknown_words)
        await send(
            {
                "type": "http.response.start",
                "status": reply.status_code,
                "headers": reply.raw_headers,
            }
        )
        return await send({"type": "http.response.body", "body": reply.body})
