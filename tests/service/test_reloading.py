"""The service follows the store, whatever happens there. tests/system runs this on S3 too."""

from itertools import product

import psutil
import pytest

import firth
from firth.releases import promote_version
from firth.store.names import Reference
from firth.store.store import Store
from tests.places import FolderPlace, flipped, little_room
from tests.serving import PATHS, check_answers, eventually, more, under_load

ADMIN = {"authorization": "Bearer open"}


@pytest.fixture
def place(store):
    return FolderPlace(store)


def promote(store, version, alias=None):
    promote_version(Store.at(store), Reference("default", version), alias)


def test_200_reloads_answer_by_their_versions_and_leave_nothing_behind(serve, publish, store):
    shape = {"words": 1000, "dim": 128}  # Half a megabyte.
    seeds = {publish(seed, **shape).version: seed for seed in range(20)}
    server = serve("--store", store, "--poll-interval", 3600, env={"FIRTH_ADMIN_TOKEN": "open"})
    process, target, one_version = (
        psutil.Process(server.process.pid),
        Store.at(store),
        server.copies(),
    )

    def reload(versions):
        with under_load(server, clients=1) as replies:
            for version in versions:
                promote_version(target, Reference("default", version))
                reply = server.http.post("/v1/admin/reload", headers=ADMIN)
                assert reply.json()["models"][0]["version"] == version
        check_answers(replies, seeds, **shape)
        eventually(lambda: server.copies() == one_version)
        server.metrics()  # This gives /metrics its own series.
        return process.memory_info().rss, process.num_fds(), len(server.metrics())

    memory, files, series = reload([*seeds][:5] * 4)
    memory_after, files_after, series_after = reload([*seeds] * 10)
    assert server.metrics()["firth_reloads_total", "success"] == 221
    assert (files_after, series_after) == (pytest.approx(files, abs=2), series)
    assert memory_after < memory + 20e6


def test_a_damaged_version_waits_until_it_is_whole(serve, publish, store, place):
    seeds = {(good := publish(0).version): 0}
    server = serve("--store", store)
    one_version = server.copies()
    damages = [flipped, lambda content: content[:200], None]
    with under_load(server) as replies:
        for seed, (name, damage) in enumerate(
            product(["vectors.npy", "manifest.json"], damages), 1
        ):
            seeds[new := publish(seed, promote=False).version] = seed
            whole = place.read(path := f"default/{new}/{name}")
            place.write(path, damage(whole)) if damage else place.remove(path)
            promote(store, new)
            eventually(server.failing)
            more(replies)
            assert server.version() == good
            assert server.metrics()["firth_reloads_total", "failure"] == seed
            assert server.log.count("Cannot reload default") == seed
            eventually(lambda: server.copies() == one_version)
            place.restore(path, whole)
            eventually(lambda new=new: server.version() == new and not server.failing())
            good = new
    check_answers(replies, seeds)


def test_nothing_done_to_the_served_files_changes_an_answer(serve, publish, store, place):
    version = publish().version
    server = serve("--store", store, "--reply-cache", 0)
    with under_load(server) as replies:
        for path in place.files(f"default/{version}"):
            place.write(path, b"")
        more(replies)
        for path in sorted(place.files()):
            place.remove(path)
        eventually(lambda: "gone from the store" in server.log)
        more(replies)
    check_answers(replies, {version: 0})
    assert server.get("/readyz").is_success


def test_serving_goes_on_while_the_store_is_away(serve, publish, store, place):
    old = publish(1).version
    firth.set_list("all", [f"w{i}" for i in range(50)], store)
    server = serve("--store", store)
    with under_load(server, [*PATHS, "/v1/neighbors?word=w1&list=all"]) as replies:
        with place.away() as other_way:
            new = publish(2, store=other_way).version
            eventually(server.failing)
            more(replies)
            assert (server.version(), server.get("/readyz").status_code) == (old, 200)
        eventually(lambda: replies[-1]["version"] == new and not server.failing())
    check_answers(replies, {old: 1, new: 2})


def test_queries_and_probes_go_on_however_long_a_version_loads(serve, publish, store, place):
    old, new = publish(1).version, publish(2, promote=False).version
    server = serve("--store", store, "--reply-cache", 0)
    with under_load(server) as replies:
        with place.stalling(f"default/{new}/vectors.npy") as wait_for_reader:
            promote(store, new)
            wait_for_reader()
            more(replies)
            assert all(server.get(path).is_success for path in ("/healthz", "/readyz", "/metrics"))
            assert server.version() == old
        eventually(lambda: replies[-1]["version"] == new)
    check_answers(replies, {old: 1, new: 2})


def test_a_full_cache_is_named_and_the_version_is_taken_once_there_is_room(
    serve, publish, store, tmp_path
):
    old = publish(1, words=5000).version
    (cache := tmp_path / "cache").mkdir()
    server = serve("--store", store, "--cache-dir", cache)
    one_version = server.copies()
    with under_load(server) as replies:
        with little_room(server.process, 100_000):
            new = publish(2, words=5000).version
            eventually(server.failing)
            assert f"a copy in {cache}" in server.log
            assert server.version() == old
            eventually(lambda: server.copies() == one_version)
        eventually(lambda: replies[-1]["version"] == new, seconds=20)
    check_answers(replies, {old: 1, new: 2}, words=5000)


@pytest.mark.parametrize("damaged", ["version", "pointer", "id in the pointer", "lost pointer"])
def test_a_new_replica_takes_the_last_good_version(serve, publish, store, place, damaged):
    first, second = publish(1).version, publish(2).version
    promote(store, first, "canary")
    path = f"default/{second}/norms.npy" if damaged == "version" else "default/current"
    whole = place.read(path)
    at = whole.index(second.encode()) if damaged == "id in the pointer" else -1
    place.remove(path) if damaged == "lost pointer" else place.write(path, flipped(whole, at))
    server = serve("--store", store)
    with under_load(server) as replies:
        more(replies)
    check_answers(replies, {first: 1} if damaged == "version" else {second: 2})
    assert server.get("/v1/vector", word="w1", model="default@canary").json()["version"] == first
    assert "last good version" in server.log
    assert server.failing()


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


def test_reloading_on_demand_needs_the_admin_token(serve, publish, store, starter_server):
    assert starter_server.post("/v1/admin/reload").status_code == 403
    publish(1)
    server = serve("--store", store, "--poll-interval", 3600, env={"FIRTH_ADMIN_TOKEN": "open"})
    new = publish(2).version
    for header in ("", "Bearer shut", "Basic open"):
        reply = server.http.post("/v1/admin/reload", headers={"authorization": header})
        assert reply.status_code == 401
    assert server.version() != new
    reply = server.http.post("/v1/admin/reload", headers=ADMIN)
    assert reply.json()["models"][0]["version"] == new
