"""Bearer tokens: the optional API key, and the admin token."""

from hmac import compare_digest

from fastapi import Depends
from fastapi.security import HTTPBearer
from pydantic import SecretStr
from starlette.types import ASGIApp, Receive, Scope, Send

from firth.errors import UnauthorizedError
from firth_service.replies import reply_to

RELOAD_PATH = "/v1/admin/reload"

# These only put the tokens into the OpenAPI description.
API_KEY = Depends(HTTPBearer(scheme_name="ApiKey", auto_error=False))
ADMIN_TOKEN = Depends(HTTPBearer(scheme_name="AdminToken", auto_error=False))


def check_token(scope: Scope, expected: SecretStr, what: str) -> None:
    scheme, _, token = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
    secret = expected.get_secret_value().strip().encode()
    if not (
        scheme.lower() == b"bearer" and token.strip() and compare_digest(token.strip(), secret)
    ):
        raise UnauthorizedError(f"Send the {what} in the header `Authorization: Bearer ...`.")


class KeyCheck:
    """Middleware that asks for the API key on all of /v1, but for the route with its own token."""

    def __init__(self, app: ASGIApp, key: SecretStr) -> None:
        self._app = app
        self._key = key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        app = self._app
        if path.startswith("/v1/") and path != RELOAD_PATH:
            try:
                check_token(scope, self._key, "API key")
            except UnauthorizedError as error:
                app = reply_to(error)
        await app(scope, receive, send)
