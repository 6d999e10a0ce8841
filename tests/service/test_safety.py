"""Limits, the API key, overload, and the cache."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import firth
from firth_service.cache import ReplyCache
from firth_service.replies import JsonReply
from tests.serving import eventually, run


@pytest.mark.parametrize(
    ("path", "body", "limit"),
    [
        ("/v1/neighbors", {"positive": ["cat"], "k": 1001}, "FIRTH_MAX_K"),
        ("/v1/vectors", {"words": ["cat"] * 10_001}, "FIRTH_MAX_BATCH"),
        ("/v1/embeddings", {"input": ["cat"] * 10_001}, "FIRTH_MAX_BATCH"),
        ("/v1/neighbors/batch", {"words": ["cat"] * 1001, "k": 1000}, "FIRTH_MAX_RESULTS"),
        ("/v1/similarity/matrix", {"words": ["cat"] * 1001}, "FIRTH_MAX_MATRIX"),
    ],
)
def test_a_request_past_a_limit_is_refused_by_name(starter_server, path, body, limit):
    reply = starter_server.post(path, **body)
    assert reply.status_code == 422
    assert limit in reply.json()["detail"]


def test_a_large_body_is_refused_with_or_without_a_length(starter_server):
    chunks = [b" " * (1 << 20)] * 9
    for content in (b"".join(chunks), iter(chunks)):
        assert starter_server.http.post("/v1/vectors", content=content).status_code == 413


@pytest.mark.parametrize(
    "body", [b"", b"[]", b'{"vector": [NaN]}', b'{"positive": ["\\ud800"]}', b"[" * 5000, b"\xff"]
)
def test_a_broken_body_is_a_bad_value(starter_server, body):
    assert starter_server.http.post("/v1/neighbors", content=body).status_code == 422


def test_the_key_guards_cached_replies_too_and_never_the_probes(serve):
    server = serve(env={"FIRTH_API_KEY": "sesame"})
    with firth.Client(server.url, api_key="sesame") as client:
        assert client.neighbors("cat") == client.neighbors("cat")
    for key in (None, "sesam"):
        with (
            firth.Client(server.url, api_key=key) as client,
            pytest.raises(firth.UnauthorizedError),
        ):
            client.neighbors("cat")
    assert server.get("/v1/models").status_code == 401
    assert server.get("/healthz").is_success
    metrics = server.metrics()
    assert [metrics["firth_requests_total", "/v1/neighbors", s] for s in ("200", "401")] == [2, 2]


def test_an_empty_key_does_not_open_the_service(monkeypatch):
    monkeypatch.setenv("FIRTH_API_KEY", "")
    assert "FIRTH_API_KEY is empty" in run("serve", check=False).stderr


def test_past_capacity_work_is_refused_while_probes_and_lookups_go_on(serve):
    server = serve("--max-waiting", 1)
    batch = {"words": firth.load().words[:5000]}
    with ThreadPoolExecutor(32) as pool:
        calls = [pool.submit(server.post, "/v1/neighbors/batch", **batch) for _ in range(32)]
        eventually(lambda: any(c.done() and c.result().status_code == 503 for c in calls))
        for path in ("/readyz", "/v1/vector?word=cat", "/v1/neighbors?word=cat"):
            assert server.http.get(path).is_success
    replies = {call.result().status_code: call.result() for call in calls}
    assert replies.keys() == {200, 503}
    assert replies[503].headers["retry-after"] == "1"
    assert server.post("/v1/neighbors/batch", words=["cat"]).is_success


def test_a_list_changes_answers_without_a_new_model(serve, publish, store):
    publish()
    server = serve("--store", store)

    def in_stock():
        reply = server.get("/v1/neighbors", word="w0", list="stock").json()
        return sorted(entry["word"] for entry in reply.get("neighbors", ()))

    assert server.get("/v1/neighbors", word="w0", list="stock").status_code == 404
    for words in (["w1", "w2"], ["w3", "w4"]):
        run("lists", "set", "stock", "-", "--store", store, input="\r\n".join(words))
        eventually(lambda words=words: in_stock() == words)
    (store / "_lists" / "stock").write_text('["w1", "w')
    eventually(lambda: server.metrics()["firth_reload_failing",])
    assert in_stock() == ["w3", "w4"]
    run("lists", "delete", "stock", "--store", store)
    eventually(lambda: not in_stock())


def test_unknown_words_are_counted_from_the_cache_and_from_batches(serve):
    server = serve()
    for _ in range(3):
        server.get("/v1/vector", word="qqqzz")
    server.post("/v1/vectors", words=["cat", "qqqzz", "zzzqq"])
    assert server.metrics()["firth_unknown_words_total",] == 5


def test_the_cache_keeps_to_its_size_and_keeps_what_is_asked_for():
    cache = ReplyCache(100_000)
    keys = [("/path", b"%d" % number) for number in range(1000)]
    for key in keys:
        cache.put(key, JsonReply("x" * 1000))
        assert cache.get(keys[0])
    assert 0 < sum(len(reply.body) for reply in map(cache.get, keys[::-1]) if reply) <= 100_000
