"""All that is proved of a folder, on S3; and what only S3 can do wrong."""

import gzip
import secrets
from contextlib import closing

import numpy as np
import pytest

import firth
from firth import releases
from firth.store.store import Store
from tests.publishers import publisher
from tests.samples import random_vectors, unit
from tests.service.test_failures import *  # noqa: F403
from tests.service.test_reloading import *  # noqa: F403
from tests.serving import check_answers, eventually, run, under_load
from tests.system.seaweed import BucketPlace, Link, environment


@pytest.fixture
def link(seaweed, monkeypatch):
    with closing(Link(seaweed.ports["s3.port"])) as link:
        monkeypatch.setenv("AWS_ENDPOINT_URL", environment(link.port)["AWS_ENDPOINT_URL"])
        yield link


@pytest.fixture
def place(seaweed, link):
    return BucketPlace(seaweed, link, f"team/{secrets.token_hex(4)}")


@pytest.fixture
def store(place):
    return place.url


@pytest.mark.parametrize("before", [None, b"old"])
def test_a_write_that_was_overtaken_starts_again(store, place, before):
    seen = []
    if before:
        place.write("file", before)

    def change(content):
        seen.append(content)
        if len(seen) == 1:
            place.write("file", b"theirs")
        return (content or b"") + b"+ours"

    Store.at(store).storage.update("file", change)
    assert (seen, place.read("file")) == ([before, b"theirs"], b"theirs+ours")


def test_a_rollback_whose_reply_is_lost_goes_back_once_and_says_so(publish, store, link):
    _, second, _ = (publish(seed).version for seed in range(3))
    lost = []

    def lose_one(request, reply):
        if not lost and request.startswith(b"PUT") and b"HTTP/1.1 200" in (reply or b""):
            lost.append(request)
            return False
        return True

    with link.passing(lose_one):
        assert releases.rollback(Store.at(store), "default").tag == second
    assert b"/current " in lost[0]
    assert firth.load(store=store).version == second


def test_a_write_that_is_cut_before_its_body_changes_nothing(store, place, link):
    firth.set_list("stock", ["oak"], store)
    with (
        link.passing(lambda _, reply: b"100 Continue" not in (reply or b"")),
        pytest.raises(firth.StoreError, match="Cannot write"),
    ):
        firth.set_list("stock", ["elm"], store)
    assert place.read("_lists/stock") == b'["oak"]'


def test_a_large_file_goes_up_in_parts_and_a_cut_download_is_tried_again(
    serve, publish, store, link
):
    shape, pieces = {"words": 5000, "dim": 900}, []

    def cut_once(request, reply):
        if reply and request.startswith(b"GET") and b"/vectors.npy" in request:
            pieces.append(request)
            return len(pieces) != 20
        return True

    publish(**shape)
    with link.passing(cut_once):
        server = serve("--store", store)
    assert server.metrics()["firth_reloads_total", "failure"] == 1
    assert "Traceback" not in server.log
    found = server.get("/v1/vector", word="w4999").json()["vector"]
    assert np.allclose(found, unit(random_vectors(**shape)[1][-1]), atol=1e-6)


def test_a_full_bucket_refuses_the_publisher_and_serving_goes_on(serve, publish, store, place):
    old = publish(1).version
    server, before = serve("--store", store), place.files()
    with under_load(server) as replies, publisher(store) as attempt:
        with place.full():
            assert attempt(2).startswith("Cannot write")
            assert place.files() == before
        new = attempt(2)
        eventually(lambda: replies[-1]["version"] == new)
    check_answers(replies, {old: 1, new: 2})


def test_the_commands_work_on_a_bucket(store, place, topics):
    run("train", topics, "--dim", 16, "--store", store)
    assert run("neighbors", "t3w7", "--store", store).stdout.startswith("t3")
    assert run("models", "--store", store).stdout.strip().endswith("current")
    assert all(path.startswith("default/") for path in place.files())


def test_a_wrong_bucket_or_key_is_named(store, monkeypatch):
    with pytest.raises(firth.StoreError, match=r"s3://missing.*NoSuchBucket"):
        firth.load(store="s3://missing")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
    message = run("models", "--store", store, check=False).stderr
    assert ("SignatureDoesNotMatch" in message, "mistyped" in message) == (True, False)


def test_a_cluster_reads_its_corpus_from_a_bucket(store, place, topics):
    place.write("text/plain.txt", topics.read_bytes())
    place.write("text/more/packed.gz", gzip.compress(b"only in the packed file\n" * 5))
    place.write("text/.hidden", b"never read\n" * 5)
    place.write("text/old/20270101T000000000Z-000000/vectors.npy", b"\0")
    place.write("text/old/current", b"never read\n" * 5)
    options = ["--ray", "local", "--ray-workers", 2, "--epochs", 2, "--dim", 16]
    run("train", f"{store}/text", *options, "--store", store)
    model = firth.load(store=store)
    assert (len(model), model.info["corpus"]["words"]) == (120 + 5, 30_000 + 25)
