import shutil

import numpy as np
import pytest

import firth
from firth.releases import promote_version
from firth.store.names import Reference
from firth.store.store import Store
from tests.samples import flip_a_byte, random_vectors, unit
from tests.serving import eventually, under_load

PATHS = [f"/v1/{route}?word=w{i}" for i in range(50) for route in ("vector", "neighbors")]


def test_twenty_versions_under_load_and_every_answer_belongs_to_its_version(serve, publish, store):
    seeds = {publish(0).version: 0}
    server = serve("--store", store)
    with under_load(server, PATHS) as replies:
        for seed in range(1, 21):
            version = publish(seed).version
            seeds[version] = seed
            eventually(lambda version=version: replies[-1]["version"] == version)
    assert {reply["version"] for reply in replies} == seeds.keys()
    truths = {version: unit(random_vectors(50, 8, seed)[1]) for version, seed in seeds.items()}
    for reply in replies:
        vectors = truths[reply["version"]]
        own = vectors[int(reply["word"][1:])]
        if "vector" in reply:
            assert np.allclose(reply["vector"], own, atol=1e-6)
        else:
            best = np.argsort(-(vectors @ own))[1:11]
            assert [entry["word"] for entry in reply["neighbors"]] == [f"w{i}" for i in best]


@pytest.mark.parametrize("name", ["vectors.npy", "manifest.json"])
@pytest.mark.parametrize(
    "damage",
    [
        flip_a_byte,
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[:200]),
    ],
    ids=["flipped", "missing", "cut"],
)
def test_a_damaged_version_waits_until_it_is_whole(serve, publish, store, name, damage):
    good, new = publish(1).version, publish(2, promote=False).version
    server = serve("--store", store)
    path = store / "default" / new / name
    whole = path.read_bytes()
    with under_load(server, PATHS, clients=1):
        damage(path)
        promote_version(Store.at(store), Reference("default", new))
        eventually(lambda: server.metrics()["firth_reload_failing",])
        assert server.metrics()["firth_reloads_total", "failure"] == 1
        assert server.version() == good
        assert server.log.count("Cannot reload default") == 1
        path.write_bytes(whole)
        eventually(lambda: server.version() == new)
    eventually(lambda: not server.metrics()["firth_reload_failing",])


def test_nothing_done_to_the_served_files_changes_an_answer(serve, publish, store):
    model = publish()
    expected = {word: [n._asdict() for n in model.neighbors(word)] for word in ("w1", "w2")}
    folder = store / "default" / model.version
    server = serve("--store", store)
    for path in folder.iterdir():
        path.write_bytes(b"")
    assert server.get("/v1/neighbors", word="w1").json()["neighbors"] == expected["w1"]
    shutil.rmtree(store)
    eventually(lambda: server.metrics()["firth_reload_failing",])
    assert server.get("/v1/neighbors", word="w2").json()["neighbors"] == expected["w2"]
    assert server.get("/readyz").is_success


@pytest.mark.parametrize("damaged", ["version", "pointer"])
def test_a_new_replica_takes_the_last_good_version(serve, publish, store, damaged):
    first, second = publish(1).version, publish(2).version
    flip_a_byte(
        store / "default" / {"version": f"{second}/norms.npy", "pointer": "current"}[damaged]
    )
    server = serve("--store", store)
    assert server.version() == {"version": first, "pointer": second}[damaged]
    assert "last good version" in server.log


def test_a_named_store_is_unready_until_it_has_a_model(serve, publish, store):
    server = serve(env={"FIRTH_STORE": str(store)}, wait=False)
    assert server.get("/healthz").is_success
    for reply in (server.get("/readyz"), server.get("/v1/vector", word="cat")):
        assert (reply.status_code, reply.headers["retry-after"]) == (503, "1")
    publish()
    eventually(lambda: server.get("/readyz").is_success)
    other = publish(name="other", dim=3)
    eventually(lambda: server.version("other"))
    for model in ("other", f"other@{other.version}"):
        assert len(server.get("/v1/vector", word="w0", model=model).json()["vector"]) == 3


def test_a_first_model_of_ones_own_replaces_the_starter(serve, publish):
    server = serve()
    assert server.version() == firth.load().version
    assert "starter model" in server.log
    own = publish(store=None).version
    eventually(lambda: server.version() == own)
    shutil.rmtree("models")
    eventually(lambda: server.metrics()["firth_reload_failing",])
    assert server.version() == own


def test_reloading_on_demand_needs_the_admin_token(serve, publish, store, starter_server):
    assert starter_server.post("/v1/admin/reload").status_code == 403
    publish(1)
    server = serve("--store", store, "--poll-interval", 3600, env={"FIRTH_ADMIN_TOKEN": "open"})
    new = publish(2).version
    for header in ("", "Bearer shut", "Basic open"):
        reply = server.http.post("/v1/admin/reload", headers={"authorization": header})
        assert reply.status_code == 401
    assert server.version() != new
    reply = server.http.post("/v1/admin/reload", headers={"authorization": "Bearer open"})
    assert reply.json()["models"][0]["version"] == new
