"""Training on Ray: the merging rule, the shards, and a real cluster of two nodes."""

import gzip
import socket
import subprocess
import time
from collections import Counter

import numpy as np
import psutil
import pytest
from ray._private import ray_constants, services
from ray.cluster_utils import Cluster

import firth
from firth.text import TextRules
from firth_trainer import train
from firth_trainer.cluster.connection import on_loopback
from firth_trainer.cluster.merging import apply, changes_in, merge
from firth_trainer.cluster.shards import cut
from firth_trainer.simd import padded_zeros
from tests.samples import topic_purity
from tests.serving import FIRTH, run

# Ray leaves its processes' logs and handles to the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


def test_changes_are_summed_where_orthogonal_and_averaged_where_parallel():
    base, first, second = (padded_zeros(5, 2) for _ in range(3))
    first[:, :2] = [[2, 0], [2, 0], [2, 0], [0, 0], [1, 0]]
    second[:, :2] = [[0, 3], [4, 0], [0, 0], [0, 0], [1, 1]]
    merged = merge([changes_in(live, base, 0, 1) for live in (first, second)])
    assert merged.rows.tolist() == [0, 1, 2, 4]
    apply(merged, base, base)
    assert base[:, :2] == pytest.approx(np.array([[2, 3], [3, 0], [2, 0], [0, 0], [1.25, 0.75]]))


@pytest.mark.parametrize("line_end", ["\n", " "])
def test_the_shards_of_one_file_hold_each_word_once(tmp_path, line_end):
    text = "".join(f"žluť{n % 97} kůň{n % 13}{line_end}" for n in range(20_000))
    (path := tmp_path / "text").write_text(text)
    shards = cut(path, "utf-8", workers=3)
    blocks = [block.text for (piece,) in shards for block in piece.blocks(TextRules(), "utf-8")]
    assert len(shards) > 3
    assert Counter(b"".join(blocks).decode().split()) == Counter(text.split())


def test_small_files_share_their_shards(tmp_path):
    paths = [tmp_path / f"{number:03}.txt" for number in range(300)]
    for path in paths:
        path.write_text("red wine\n" * 200)
    shards = cut(paths, "utf-8", workers=2)
    assert [piece.place.path for shard in shards for piece in shard] == paths
    assert {len(shard) for shard in shards} == {25}


@pytest.mark.parametrize("text", ["-", [["red", "wine"]], iter(["red wine"])])
def test_text_that_no_other_node_can_read_is_refused(text):
    with pytest.raises(firth.InvalidInputError, match="cannot read"):
        cut(text, "utf-8", workers=2)


@pytest.mark.parametrize("method", ["glove", "ppmi-svd", "counts"])
def test_the_count_methods_refuse_a_cluster(topics, method):
    with pytest.raises(firth.InvalidInputError, match="--ray does not apply"):
        train(topics, method=method, ray="local")


def test_a_cluster_that_does_not_answer_is_named(topics):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address, started = f"127.0.0.1:{unheard.getsockname()[1]}", time.monotonic()
        message = run("train", topics, "--ray", address, check=False).stderr
    assert f"No Ray cluster answers at '{address}'" in message
    assert time.monotonic() - started < 60  # Ray by itself would try for many minutes.


def test_a_local_cluster_keeps_to_loopback_even_if_ray_was_imported_first(monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "1")
    monkeypatch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", True)
    monkeypatch.setattr(services, "node_ip_address_from_perspective", lambda _: "outside")
    with on_loopback():
        assert services.resolve_ip_for_localhost("127.0.0.1") == "127.0.0.1"
    assert services.resolve_ip_for_localhost("127.0.0.1") == "outside"


@pytest.fixture(scope="module")
def address():
    cluster, options = Cluster(), {"include_dashboard": False, "object_store_memory": 100 << 20}
    for _ in range(2):
        cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", **options)
    assert cluster.address.startswith("127.0.0.1:")
    yield cluster.address
    cluster.shutdown()


@pytest.mark.parametrize("options", [[], ["--method", "cbow", "--subwords"]], ids=str)
def test_two_nodes_learn_what_one_machine_does(address, topics, tmp_path, options):
    (clauses := tmp_path / "zh.txt").write_text("我们今天去图书馆看书学习")
    (packed := tmp_path / "topics.gz").write_bytes(gzip.compress(topics.read_bytes()))
    done = run("train", packed if options else topics, clauses, *options, "--ray", address)
    model, alone = firth.load(), train(topics, name="alone", epochs=1)
    assert "Epoch 20 of 20: loss" in done.stderr
    assert (model.words, model.info["corpus"]["words"]) == (alone.words, 30_000)
    assert (model.info["figures"]["workers"], topic_purity(model)) == (2, 1)


def test_a_killed_worker_is_replaced(address, topics):
    command = [*FIRTH, "train", topics, "--ray", address, "--epochs", "100"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as driver:
        next(line for line in driver.stderr if line.startswith("Epoch 2 "))
        ours = psutil.Process().children(recursive=True)
        next(process for process in ours if process.name().startswith("ray::Worker")).kill()
        rest = driver.stderr.read()
    assert (driver.returncode, "A worker was lost" in rest) == (0, True), rest
    model = firth.load()
    assert (len(model.info["figures"]["loss"]), topic_purity(model)) == (100, 1)


def test_more_workers_than_the_cluster_holds_are_refused(address, topics):
    done = run("train", topics, "--ray", address, "--threads", 64, check=False)
    assert "no room for 2 workers of 64" in done.stderr


def test_a_nodes_trouble_with_the_text_comes_back_as_it_is(address, tmp_path):
    (path := tmp_path / "old.txt").write_bytes("café au lait\n".encode("latin-1"))
    assert "--encoding" in run("train", path, "--ray", address, check=False).stderr
