"""Logs, request ids and CORS."""

import json

import pytest

from tests.serving import eventually


def test_the_log_is_json_with_request_ids_and_without_words(serve):
    server = serve("--access-log", env={"FIRTH_PORT": "tcp://127.0.0.1:80"})
    ids = [
        server.http.get("/v1/vector?word=zebra", headers={"x-request-id": given}).headers[
            "x-request-id"
        ]
        for given in ("trace-7", 'a "b"', "x" * 200)
    ]
    assert ids[0] == "trace-7"
    assert len(set(ids)) == 3
    assert all(given.replace("-", "").isalnum() and len(given) < 40 for given in ids)
    eventually(lambda: ids[2] in server.log)
    entries = [json.loads(line) for line in server.log.splitlines()]
    assert [(e["request_id"], e["status"]) for e in entries if e.get("route") == "/v1/vector"] == [
        (request_id, 200) for request_id in ids
    ]
    assert "zebra" not in server.log


@pytest.mark.parametrize("named", [False, True])
def test_cors_is_off_unless_origins_are_named(serve, named):
    origins = "https://a.example, https://b.example" if named else ""
    server = serve(env={"FIRTH_CORS_ORIGINS": origins, "FIRTH_API_KEY": "key"})
    asking = {
        "access-control-request-method": "GET",
        "access-control-request-headers": "authorization",
    }
    for origin, allowed in [("https://b.example", named), ("https://c.example", False)]:
        preflight = server.http.options("/v1/vector", headers={"origin": origin, **asking})
        reply = server.http.get(
            "/v1/vector?word=cat", headers={"origin": origin, "authorization": "Bearer key"}
        )
        assert preflight.is_success == allowed
        assert reply.headers.get("access-control-allow-origin") == (origin if allowed else None)
