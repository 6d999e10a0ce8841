"""Replies as bytes, ready to send as often as needed."""

from typing import Any

import orjson
from starlette.responses import Response

from firth.errors import FirthError, UnknownWordError

_EXTRA_HEADERS = {401: [(b"www-authenticate", b"Bearer")], 503: [(b"retry-after", b"1")]}


class JsonReply(Response):
    """A JSON answer or, for an error's status, an RFC 9457 problem document."""

    media_type = "application/json"
    background = None

    def __init__(self, content: Any, status_code: int = 200, unknown_words: int = 0) -> None:
        self.status_code = status_code
        self.unknown_words = unknown_words
        self.body = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
        kind = b"application/json" if status_code < 400 else b"application/problem+json"
        self.raw_headers = [
            (b"content-type", kind),
            (b"content-length", b"%d" % len(self.body)),
            *_EXTRA_HEADERS.get(status_code, ()),
        ]


def reply_to(outcome: dict[str, Any] | FirthError) -> JsonReply:
    if isinstance(outcome, FirthError):
        return JsonReply(outcome.problem(), outcome.status, isinstance(outcome, UnknownWordError))
    return JsonReply(outcome, 200, sum("error" in result for result in outcome.get("results", ())))
