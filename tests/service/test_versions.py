"""Aliases and pinned versions."""

import psutil

from firth import releases
from firth.store.names import Reference
from firth.store.store import Store
from tests.samples import flip_a_byte
from tests.serving import eventually, under_load


def answered_by(server, model):
    reply = server.get("/v1/neighbors", word="w1", model=model)
    return reply.json().get("version", reply.status_code)


def test_an_alias_is_followed_and_a_deleted_model_goes(serve, publish, store):
    current, *candidates = (publish(seed, promote=not seed).version for seed in range(3))
    server = serve("--store", store)
    assert answered_by(server, "default@canary") == 404
    for version in candidates:
        releases.promote(Store.at(store), Reference("default", version), "canary")
        eventually(lambda version=version: answered_by(server, "default@canary") == version)
    assert answered_by(server, "default") == answered_by(server, "default@current") == current
    (entry,) = server.get("/v1/models").json()["models"]
    assert (entry["aliases"], entry["versions"]) == ({"canary": version}, [current, *candidates])
    releases.delete(Store.at(store), Reference("default", "canary"))
    eventually(lambda: answered_by(server, "default@canary") == 404)
    publish(name="other")
    releases.delete(Store.at(store), Reference("default"))
    eventually(lambda: answered_by(server, "default") == 404)
    assert not any("default" in series for series in server.metrics())


def test_any_replica_serves_any_version_within_its_bound(serve, publish, store):
    size = publish().snapshot.manifest.size
    server = serve(
        "--store", store, "--pinned-bytes", 2 * size, "--poll-interval", 3600, "--reply-cache", 0
    )
    versions = [publish(seed, promote=False).version for seed in range(6)]  # It has not seen these.
    with under_load(server, [f"/v1/vector?word=w1&model=default@{v}" for v in versions]) as replies:
        eventually(lambda: len(replies) > 200)
    assert {reply["version"] for reply in replies} == set(versions)
    maps = psutil.Process(server.process.pid).open_files()
    assert (
        len(maps) <= 3 * 7 + 1
    )  # Seven files for the current version and for each of two; the log.
    large = publish(words=500, promote=False).version
    assert "FIRTH_PINNED_BYTES" in server.get("/v1/models", model=f"default@{large}").text


def test_a_missing_damaged_or_deleted_version_is_refused(serve, publish, store):
    old, damaged, _ = (publish(seed).version for seed in range(3))
    flip_a_byte(store / "default" / damaged / "norms.npy")
    server = serve("--store", store)
    assert answered_by(server, "default@20200101T000000000Z-000000") == 404
    assert answered_by(server, f"../store/default@{old}") == 404
    reply = server.get("/v1/vector", word="w1", model=f"default@{damaged}")
    assert (reply.status_code, str(store) in reply.text) == (503, False)
    assert answered_by(server, f"default@{old}") == old
    releases.delete(Store.at(store), Reference("default", old))
    eventually(lambda: answered_by(server, f"default@{old}") == 404)
