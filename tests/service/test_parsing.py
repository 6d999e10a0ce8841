import asyncio

import pytest

import firth
from firth_service import parsing


def test_a_stalled_upload_gives_its_room_back(monkeypatch):
    monkeypatch.setattr(parsing, "PATIENCE_SECONDS", 0.01)
    bodies = parsing.Bodies(limit=10)

    async def post(body, more):
        (messages := asyncio.Queue()).put_nowait({"body": body, "more_body": more})
        async with bodies.fields({"headers": [], "query_string": b""}, messages.get) as fields:
            return fields

    for _ in range(parsing.BODIES_IN_MEMORY + 1):
        with pytest.raises(firth.InvalidInputError, match="did not come"):
            asyncio.run(post(b" " * 10, more=True))
    assert asyncio.run(post(b'{"k": 1}', more=False)) == {"k": 1}
