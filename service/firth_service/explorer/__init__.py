"""The explorer: the page at `/` and its files. The page itself uses only the public API."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import PurePath

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

# Browsers refuse a module of another type, and `mimetypes` answers by the machine's own tables.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # So no string can become markup.
)
_HEADERS = {
    "content-security-policy": "; ".join(_POLICY),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",  # The address holds the user's words.
    "cache-control": "no-cache",  # So that an upgrade leaves no old module in a browser.
}


def explorer_routes() -> Iterator[Route]:
    """Yield a route for each file. They are read now, so no request ever names a path on disk."""
    for file in files(__name__).iterdir():
        if media_type := _TYPES.get(PurePath(file.name).suffix):
            path = "/" if file.name == "index.html" else f"/explorer/{file.name}"
            yield _route(path, file.read_bytes(), media_type)


def _route(path: str, content: bytes, media_type: str) -> Route:
    async def send(_: Request) -> Response:
        return Response(content, headers=_HEADERS, media_type=media_type)

    return Route(path, send, include_in_schema=False)
