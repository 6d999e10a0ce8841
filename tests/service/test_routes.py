import numpy as np
import pytest

import firth


def test_the_four_queries_answer_as_python_does(starter_server):
    model = firth.load()
    stamp = {"model": "default", "version": model.version}
    vector = starter_server.get("/v1/vector", word="cat").json()
    assert (np.float32(vector.pop("vector")) == model.vector("cat")).all()
    assert vector == {**stamp, "word": "cat", "norm": model.norm("cat")}
    assert starter_server.get("/v1/similarity", a="Paris", b="rome").json() == {
        **stamp,
        "a": "paris",
        "b": "rome",
        "similarity": model.similarity("paris", "rome"),
    }
    assert starter_server.get("/v1/neighbors", word="cafe\u0301", k=3).json() == {
        **stamp,
        "word": "café",
        "exact": True,
        "neighbors": [neighbor._asdict() for neighbor in model.neighbors("café", 3)],
    }
    analogy = starter_server.get("/v1/analogy", a="King", b="man", c="woman").json()
    assert analogy["expression"] == "king - man + woman"
    assert analogy["neighbors"] == [n._asdict() for n in model.analogy("king", "man", "woman")]


def test_any_string_can_be_a_word(serve, store):
    words = ["ac/dc", ".", "..", "a b", "c++", "50%", "a&b=c", "\n", "\0", "😀"]
    firth.publish(words, np.eye(len(words)), store=store)
    server = serve("--store", store)
    for place, word in enumerate(words):
        reply = server.get("/v1/vector", word=word).json()
        assert (reply["word"], reply["vector"].index(1)) == (word, place)
    everyone = server.get("/v1/neighbors", word=".", k=1000).json()["neighbors"]
    assert [entry["word"] for entry in everyone] == [word for word in words if word != "."]


@pytest.mark.parametrize(
    ("target", "status", "cause"),
    [
        ("/v1/neighbors?word=catt", 404, "Did you mean"),
        ("/v1/vector?word=cat&model=other", 404, "Choose one of: default"),
        ("/v1/vector?word=cat&model=default@nope", 404, "nope"),
        ("/v1/vector", 422, "word: Field required"),
        ("/v1/vector?word=", 422, "word"),
        ("/v1/vector?word=%ff", 422, "UTF-8"),
        ("/v1/vector?word=cat&word=dog", 422, "twice"),
        ("/v1/neighbors?word=cat&k=0", 422, "k"),
        ("/v1/neighbors?word=cat&k=1001", 422, "FIRTH_MAX_K"),
        ("/v1/neighbors?word=cat&topn=5", 422, "topn"),
        ("/v1/admin/reload", 405, "/docs"),
        ("/nowhere", 404, "/docs"),
    ],
)
def test_errors_are_problem_documents(starter_server, target, status, cause):
    reply = starter_server.http.get(target)
    assert reply.headers["content-type"] == "application/problem+json"
    assert reply.status_code == reply.json()["status"] == status
    assert cause in reply.json()["detail"]


def test_models_are_described_without_paths(serve, topics, store):
    from firth_trainer import train

    model = train(topics, store=store, name="topics", dim=16)
    reply = serve("--store", store, "--default-model", "topics").get("/v1/models")
    (entry,) = reply.json()["models"]
    assert (entry["version"], entry["words"], entry["dim"]) == (model.version, 120, 16)
    assert entry["settings"]["window"] == 5
    assert "/" not in reply.text


@pytest.mark.parametrize("own_model", [False, True])
def test_every_openapi_example_works(serve, publish, own_model):
    if own_model:
        publish(store=None)
    server = serve()
    assert "swagger" in server.get("/docs").text
    description = server.get("/openapi.json").json()
    for path, methods in description["paths"].items():
        if "get" in methods:
            parameters = methods["get"].get("parameters", [])
            examples = {p["name"]: p["example"] for p in parameters if p["required"]}
            reply = server.get(path, **examples)
            assert "--method counts" in reply.text if "explain" in path else reply.is_success, path
        if body := methods.get("post", {}).get("requestBody"):
            name = body["content"]["application/json"]["schema"]["$ref"].split("/")[-1]
            for example in description["components"]["schemas"][name]["examples"]:
                assert server.post(path, **example).is_success, path


def test_metrics_count_by_route_and_never_by_what_was_asked(serve, publish, store):
    version = publish().version
    server = serve("--store", store)

    def ask(number):
        server.get("/v1/neighbors", word="w1")
        server.get("/v1/neighbors", word=f"unknown{number}")
        server.get("/v1/vector", word="w1", model=f"model{number}")
        server.get(f"/path{number}")

    ask(0)
    server.metrics()
    series = server.metrics().keys()
    for number in range(1, 100):
        ask(number)
    metrics = server.metrics()
    assert metrics.keys() == series
    assert metrics["firth_requests_total", "/v1/neighbors", "200"] == 100
    assert metrics["firth_requests_total", "other", "404"] == 100
    assert metrics["firth_request_duration_seconds_count", "/v1/neighbors"] == 200
    assert metrics["firth_unknown_words_total",] == 100
    assert metrics["firth_model_info", "default", version] == 1
    assert metrics["firth_reloads_total", "success"] == 1
