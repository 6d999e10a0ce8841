import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

import firth
from benchmarks.measuring import timed
from tests.samples import CORPORA, files_in, topic_purity
from tests.serving import FIRTH, run


def test_training_from_a_pipe_reports_progress_and_publishes(topics):
    done = run(
        "train", "-", "--epochs", 4, "--sample", 0, "--name", "piped", input=topics.read_text()
    )
    assert len(re.findall(r"Epoch \d of 4: loss \d\.\d+ .* words/s, .* left", done.stderr)) == 4
    assert topic_purity(firth.load(done.stdout.strip())) == 1


def test_a_terminal_gets_a_progress_bar(topics):
    ours, theirs = pty.openpty()
    command = [*FIRTH, "train", topics, "--epochs", "300"]
    with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        shown = b""
        while b"Published" not in shown:
            shown += os.read(ours, 1 << 16)
    os.close(ours)
    assert process.returncode == 0
    assert re.search(rb"Training.*words/s", shown)


def test_queries_print_what_the_service_answers(starter_server):
    for command, fields in [
        ("vector", {"word": "cat"}),
        ("similarity", {"a": "cat", "b": "dog"}),
        ("neighbors", {"word": "cat"}),
        ("analogy", {"a": "king", "b": "man", "c": "woman"}),
    ]:
        done = run(command, *fields.values(), "--json")
        assert json.loads(done.stdout) == starter_server.get(f"/v1/{command}", **fields).json()
        assert "starter model" in done.stderr


def test_tables_are_plain_and_words_cannot_steer_the_terminal():
    firth.publish(["-oak", "elm\x1b[2J", "[b]tin"], [[3, 4, 0], [4, 3, 0], [0, 0, 2]])
    assert run("neighbors", "-k", 2, "--", "-oak").stdout == "elm\\x1b[2J\t0.9600\n[b]tin\t0.0000\n"
    assert run("vector", "[b]tin").stdout == "0.0 0.0 1.0\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["neighbors", "catt"], "Did you mean"),
        (["neighbors", "cat", "-k", "many"], "k: .*integer"),
        (["neighbors", "cat", "--store", "nowhere"], "no model 'default'"),
        (["train", CORPORA / "latin-1.txt"], "latin-1.txt.*--encoding"),
        (["train", CORPORA / "hindi.txt", "--store", CORPORA / "hindi.txt"], "Cannot write"),
        (["train", "x", "--dim", "-3"], "dim"),
        (["serve", "--port", "99999"], "port"),
        (["frobnicate"], "invalid choice"),
    ],
)
def test_a_mistake_is_a_short_message(arguments, cause):
    done = run(*arguments, check=False)
    assert re.search(cause, done.stderr)
    assert not done.stdout


def test_a_busy_port_is_named(starter_server):
    port = starter_server.url.rpartition(":")[2]
    assert "another --host or --port" in run("serve", "--port", port, check=False).stderr


def test_a_held_back_model_can_be_promoted_with_the_printed_line(topics, store):
    run("train", topics, "--store", store)
    refusal = run("train", topics, "--store", store, "--dim", 16, check=False).stderr
    assert firth.load(store=store).dim == 100
    run(*refusal.partition("anyway: firth ")[2].split())
    assert firth.load(store=store).dim == 16


def test_ctrl_c_leaves_the_store_as_it_was(topics, publish, store):
    publish()
    before = files_in(store)
    command = [*FIRTH, "train", topics, "--store", store, "--epochs", "100000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Epoch"))
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().endswith("Interrupted.\n")
    assert process.returncode == 130
    assert files_in(store) == before


def test_a_corpus_on_one_line_trains_whole_in_memory_that_does_not_grow(topics):
    line = topics.read_bytes().replace(b"\n", b" ")
    peaks = []
    for repeats in (200, 800):
        Path("text8").write_bytes(line * repeats)
        peaks.append(timed([*FIRTH, "train", "text8", "--epochs", 1, "--threads", 2]).peak_mb)
    model = firth.load()
    counts = np.load(f"models/default/{model.version}/counts.npy")
    assert counts.sum() == model.info["corpus"]["words"] == 24_000_000
    assert topic_purity(model) == 1
    assert peaks[1] < peaks[0] + 50
