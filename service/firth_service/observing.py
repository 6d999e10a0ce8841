"""Middleware that names, times, counts and logs each request."""

import logging
import re
import secrets
from collections.abc import Awaitable, Iterable
from itertools import count
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from firth.errors import FirthError
from firth_service.metrics import Metrics
from firth_service.replies import reply_to

log = logging.getLogger("firth")

_HEADER = b"x-request-id"
_SAFE_ID = re.compile(rb"[\w.:=/+-]{1,128}")


class Observer:
    def __init__(
        self, app: ASGIApp, metrics: Metrics, paths: Iterable[str], access_log: bool
    ) -> None:
        self._app = app
        self._metrics = metrics
        self._paths = frozenset(paths)
        self._access_log = access_log
        self._process = secrets.token_hex(6).encode()
        self._numbers = count()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = perf_counter()
        request_id = dict(scope["headers"]).get(_HEADER)
        if request_id is None or not _SAFE_ID.fullmatch(request_id):
            request_id = b"%b-%x" % (self._process, next(self._numbers))
        status, failure = 0, None

        def watch(message: Message) -> Awaitable[None]:
            nonlocal status
            if not status:
                status = message["status"]
                message["headers"] = [*message["headers"], (_HEADER, request_id)]
            return send(message)

        try:
            await self._app(scope, receive, watch)
        except Exception as error:
            failure = error
            if not status:
                detail = "This is a fault in Firth. The log has it, under this request's id."
                await reply_to(FirthError(detail))(scope, receive, watch)
        seconds = perf_counter() - started
        route = scope["path"] if scope["path"] in self._paths else "other"
        self._metrics.count_request(route, status, seconds)
        if failure or self._access_log:
            # The route, and not the target: the words that users ask for stay out of the log.
            request = {
                "request_id": request_id.decode(),
                "method": scope["method"],
                "route": route,
                "status": status,
                "ms": round(seconds * 1000, 2),
            }
            level = logging.ERROR if failure else logging.INFO
            text = " ".join(map(str, request.values())) + " ms"
            log.log(level, "%s", text, exc_info=failure, extra={"request": request})
        return None
