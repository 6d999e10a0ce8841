"""Build the application. All of its state is made here, so two can live in one process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from firth.errors import FirthError, quoted
from firth.queries import QUERIES
from firth.store.names import Reference
from firth_service.access import KeyCheck
from firth_service.answering import Answerer
from firth_service.explorer import explorer_routes
from firth_service.metrics import Metrics
from firth_service.observing import Observer
from firth_service.openapi import with_examples
from firth_service.operations import operations
from firth_service.query_routes import QueryShortcut, declare_queries
from firth_service.reloader import Reloader
from firth_service.replies import JsonReply, reply_to
from firth_service.settings import ServiceSettings


def create_app(settings: ServiceSettings) -> ASGIApp:
    metrics = Metrics()
    reloader = Reloader(settings, metrics)
    answerer = Answerer(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with answerer.running(), reloader.polling():
            yield

    api = FastAPI(
        title="Firth",
        summary="Word vectors over HTTP.",
        version=version("firth"),
        lifespan=lifespan,
        redoc_url=None,
        exception_handlers={FirthError: _firth_problem, HTTPException: _http_problem},
    )
    declare_queries(api, answerer, reloader)
    router = operations(settings, reloader, metrics)
    api.include_router(router)
    api.router.routes.extend(explorer_routes())
    describe = api.openapi

    def openapi() -> Any:
        default = reloader.catalog.served.get(
            Reference(Reference.parse(settings.default_model).name)
        )
        return with_examples(describe(), default.embeddings if default else None)

    api.openapi = openapi  # type: ignore[method-assign]
    paths = [kind.route[1] for kind in QUERIES] + [getattr(r, "path", "") for r in router.routes]
    app: ASGIApp = QueryShortcut(api, settings, answerer, reloader, metrics)
    if settings.api_key:
        app = KeyCheck(app, settings.api_key)
    if origins := settings.cors_origins.replace(",", " ").split():
        headers = ["authorization", "content-type", "x-request-id"]
        app = CORSMiddleware(
            app, origins, ["GET", "POST"], headers, expose_headers=["retry-after", "x-request-id"]
        )
    return Observer(app, metrics, paths, settings.access_log)


async def _firth_problem(_: Request, error: FirthError) -> Response:
    return reply_to(error)


async def _http_problem(request: Request, error: HTTPException) -> Response:
    status = HTTPStatus(error.status_code)
    problem = {"type": "about:blank", "title": status.phrase, "status": status.value}
    asked = f"{request.method} {quoted(request.scope['path'])}"
    detail = f"There is no route {asked}. The routes are described at /docs."
    reply = JsonReply({**problem, "detail": detail}, status.value)
    reply.headers.update(error.headers or {})
    return reply
