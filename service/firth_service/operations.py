"""The routes for those who run the service: probes, metrics, the models, and reloading."""

import asyncio

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel
from pydantic.json_schema import SkipJsonSchema

from firth.errors import ForbiddenError, StoreError
from firth.store.manifest import Description
from firth_service.access import ADMIN_TOKEN, API_KEY, RELOAD_PATH, check_token
from firth_service.metrics import Metrics
from firth_service.openapi import problems
from firth_service.reloader import Reloader
from firth_service.replies import JsonReply
from firth_service.settings import ServiceSettings


class Served(Description, frozen=True):
    aliases: dict[str, str]
    versions: list[str]


class Models(BaseModel):
    default_model: str
    models: list[Served]
    lists: list[str]


class Status(BaseModel):
    status: str


def operations(settings: ServiceSettings, reloader: Reloader, metrics: Metrics) -> APIRouter:
    router = APIRouter(tags=["operations"])

    @router.get(
        "/v1/models",
        response_model=Models,
        responses=problems(401, 404, 422, 503),
        dependencies=[API_KEY],
    )
    async def models(model: str | SkipJsonSchema[None] = None) -> Response:
        """The served version of each model, or the one named, with its size and settings."""
        catalog = reloader.catalog
        chosen = catalog.names if model is None else [model]
        described = [catalog.describe((await catalog.context(name)).snapshot) for name in chosen]
        return JsonReply(
            {
                "default_model": settings.default_model,
                "models": described,
                "lists": list(catalog.lists),
            }
        )

    @router.post(
        RELOAD_PATH,
        response_model=Models,
        responses=problems(401, 403, 503),
        dependencies=[ADMIN_TOKEN],
    )
    async def reload(request: Request) -> Response:
        """Check the store now, and answer when any new versions are being served."""
        if settings.admin_token is None:
            raise ForbiddenError("This route is off. Set FIRTH_ADMIN_TOKEN to switch it on.")
        check_token(request.scope, settings.admin_token, "admin token")
        if failed := await asyncio.to_thread(reloader.check, insist=True):
            raise StoreError(f"Cannot reload {', '.join(failed)}; the log says why.")
        return await models()

    @router.get("/healthz", response_model=Status)
    async def health() -> Response:
        """The process is alive."""
        return JsonReply({"status": "alive"})

    @router.get("/readyz", response_model=Status, responses=problems(503))
    async def readiness() -> Response:
        """Every model in the store has been tried, and at least one is served."""
        reloader.catalog.check_ready()
        return JsonReply({"status": "ready"})

    @router.get("/metrics", response_class=Response)
    async def prometheus_metrics() -> Response:
        """Metrics in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return router
