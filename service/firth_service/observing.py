"""Middleware that times, counts and logs each request."""

import logging
from collections.abc import Awaitable, Iterable
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from firth_service.metrics import Metrics

log = logging.getLogger("firth")


class Observer:
    def __init__(
        self, app: ASGIApp, metrics: Metrics, paths: Iterable[str], access_log: bool
    ) -> None:
        self._app = app
        self._metrics = metrics
        self._paths = frozenset(paths)
        self._access_log = access_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = perf_counter()
        status = 500

        def watch(message: Message) -> Awaitable[None]:
            nonlocal status
            status = message.get("status", status)
            return send(message)

        try:
            return await self._app(scope, receive, watch)
        finally:
            seconds = perf_counter() - started
            route = scope["path"] if scope["path"] in self._paths else "other"
            self._metrics.count_request(route, status, seconds)
            if self._access_log:
                log.info("%s %s %d %.1f ms", scope["method"], route, status, seconds * 1000)
