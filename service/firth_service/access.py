"""Bearer tokens."""

from hmac import compare_digest

from pydantic import SecretStr
from starlette.types import Scope

from firth.errors import UnauthorizedError


def check_token(scope: Scope, expected: SecretStr, what: str) -> None:
    scheme, _, token = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
    secret = expected.get_secret_value().strip().encode()
    if not (
        scheme.lower() == b"bearer" and token.strip() and compare_digest(token.strip(), secret)
    ):
        raise UnauthorizedError(f"Send the {what} in the header `Authorization: Bearer ...`.")
