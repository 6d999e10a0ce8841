"""Publishers that die or collide, and a service told to stop. tests/system runs this on S3 too."""

import http.client
import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import count

import pytest

import firth
from firth import releases
from firth.store.names import Reference
from firth.store.store import Store
from tests.places import FolderPlace, flipped, little_room
from tests.publishers import publisher
from tests.serving import PATHS, check_answers, eventually, more, under_load


@pytest.fixture
def place(store):
    return FolderPlace(store)


def connection(server):
    return closing(http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60))


def test_a_publisher_killed_at_each_step_loses_nothing(serve, publish, store):
    seeds = {publish(1000).version: 1000}
    server, target = serve("--store", store), Store.at(store)
    promoted, moved = list(seeds), set()
    with under_load(server, clients=1) as replies, publisher(store) as run:
        for step in count():
            outcome = run(step, killed_at=step)
            seeds = dict.fromkeys(target.versions("default"), step) | seeds
            before, promoted = promoted, target.pointer("default").promoted
            assert before in (promoted, promoted[1:])
            moved.add((outcome, before != promoted))
            if outcome != "killed":
                break
        eventually(lambda: replies[-1]["version"] == outcome)
    assert moved == {("killed", False), ("killed", True), (outcome, True)}
    assert step >= 20
    assert server.metrics()["firth_reloads_total", "failure"] == 0
    replies += [server.get("/v1/vector", word="w1", model=f"default@{v}").json() for v in promoted]
    check_answers(replies, seeds)


def test_publishers_at_once_lose_no_version(serve, publish, store):
    seeds = {publish(100).version: 100}
    server = serve("--store", store)
    with under_load(server, clients=1) as replies, publisher(store) as a, publisher(store) as b:
        for seed in range(0, 16, 2):
            a.start(seed)
            b.start(seed + 1)
            seeds |= {a.outcome(): seed, b.outcome(): seed + 1}
        pointer = Store.at(store).pointer("default")
        assert sorted(pointer.promoted) == sorted(seeds)
        eventually(lambda: replies[-1]["version"] == pointer.current)
    assert Store.at(store).backup_pointer("default") == pointer
    assert server.metrics()["firth_reloads_total", "failure"] == 0
    check_answers(replies, seeds)


def test_no_change_to_a_pointer_is_lost_among_many(publish, store):
    reference, target = Reference("default", publish(promote=False).version), Store.at(store)
    aliases = [f"a{number}" for number in range(24)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda alias: releases.promote_version(target, reference, alias), aliases))
    assert target.pointer("default").aliases.keys() == set(aliases)


def test_a_publisher_without_room_says_so_and_leaves_nothing(serve, publish, store, place):
    old = publish(1, words=5000).version
    server, before = serve("--store", store), place.files()
    with under_load(server) as replies, publisher(store) as run:
        with little_room(run.process, 100_000):
            assert "File too large" in run(2, words=5000)
        assert place.files() == before
        new = run(2, words=5000)
        eventually(lambda: replies[-1]["version"] == new)
    check_answers(replies, {old: 1, new: 2}, words=5000)


def test_releases_under_load(serve, publish, store, place):
    seeds = {publish(seed).version: seed for seed in range(4)}
    first, second, third, _ = seeds
    server, target = serve("--store", store), Store.at(store)
    with under_load(server) as replies:
        releases.promote(target, Reference("default", first), "canary")
        assert releases.rollback(target, "default").tag == third
        eventually(lambda: replies[-1]["version"] == third)
        releases.prune(target, "default", releases.Retention(keep=1, min_age=0))
        assert target.versions("default") == [first, third]
        assert not place.files(f"default/{second}")
        more(replies)
    check_answers(replies, seeds)
    releases.delete(target, Reference("default"))
    eventually(lambda: server.version() is None)
    assert target.models() == []


@pytest.mark.parametrize("harm", ["emptied", "another id"])
def test_a_damaged_pointer_gets_nothing_deleted(publish, store, place, harm):
    _, current = publish(1).version, publish(2).version
    for path in ("default/current", "default/current.backup"):
        whole = place.read(path)
        place.write(
            path, b"" if harm == "emptied" else flipped(whole, whole.index(current.encode()))
        )
    target, before = Store.at(store), place.files()
    with pytest.raises(firth.StoreError, match="damaged"):
        releases.prune(target, "default", releases.Retention(keep=1, min_age=0))
    with pytest.raises(firth.StoreError, match="damaged"):
        releases.delete(target, Reference("default", current))
    assert place.files() == before
    releases.promote(target, Reference("default", current))
    assert firth.load(store=store).version == current


def test_unknown_paths_words_and_models_make_no_new_series(serve, publish, store):
    publish()
    server = serve("--store", store)

    def ask_for(numbers):
        with connection(server) as client:
            for n in numbers:
                model = f"m{n}" if n % 100 else f"default@20200101T000000000Z-{n:06}"
                for path in (
                    f"/p{n}",
                    f"/v1/vector?word=x{n}",
                    f"/v1/vector?word=w1&model={model}",
                ):
                    client.request("GET", path)
                    with client.getresponse() as reply:
                        assert (reply.status, bool(reply.read())) == (404, True)
        server.metrics()  # This gives /metrics its own series.
        return server.metrics().keys()

    with under_load(server, clients=1) as replies:
        more(replies)
        assert ask_for([0]) == ask_for(range(1, 3335))


def test_every_accepted_request_is_answered_after_sigterm(serve, publish, store):
    version = publish().version
    server, replies = serve("--store", store, "--reply-cache", 0), []

    def keep_asking(client):
        for turn in count():
            client.request("GET", PATHS[turn % len(PATHS)])
            with client.getresponse() as reply:
                replies.append(json.load(reply))
            if reply.will_close:
                return

    with ExitStack() as stack, ThreadPoolExecutor(8) as pool:
        clients = [stack.enter_context(connection(server)) for _ in range(509)]
        slow, busy, queued = clients[0], clients[1:9], clients[9:]
        body = json.dumps({"words": ["w1"]}).encode()
        slow.request("POST", "/v1/vectors", body[:5], {"content-length": len(body)})
        asking = [pool.submit(keep_asking, client) for client in busy]
        more(replies)
        server.process.send_signal(signal.SIGSTOP)
        for client in queued:  # The kernel has accepted these, and the service has yet to see them.
            client.request("GET", PATHS[1])
        server.process.terminate()
        server.process.send_signal(signal.SIGCONT)
        replies += [json.load(client.getresponse()) for client in queued]
        for future in asking:
            future.result()
        eventually(lambda: "Draining" in server.log)
        time.sleep(1.5)  # Past the grace that idle connections get.
        slow.send(body[5:])
        assert slow.getresponse().status == 200
    assert server.process.wait(30) in (0, -signal.SIGTERM)
    check_answers(replies, {version: 0})
