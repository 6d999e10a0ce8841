import json
import os
import pty
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

import firth
from firth import releases
from firth.store.names import Reference, new_version
from firth.store.store import Store
from tests.samples import clustered_vectors, files_in, flip_a_byte
from tests.serving import FIRTH


@pytest.fixture(autouse=True)
def in_store(store, monkeypatch):
    monkeypatch.setenv("FIRTH_STORE", str(store))


@pytest.mark.parametrize(("answer", "left"), [(b"\n", ["default"]), (b"y\n", [])])
def test_a_person_is_asked_before_a_whole_model_is_deleted(store, publish, answer, left):
    publish(1)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    done = subprocess.run([*FIRTH, "delete", "default"], stdin=terminal, capture_output=True)
    os.close(keyboard), os.close(terminal)
    assert b"with its 1 version(s)?" in done.stderr
    assert (Store.at(store).models(), done.returncode) == (left, len(left))


def test_promotions_roll_back_one_by_one(command, publish):
    first, second, held = publish(1), publish(2), publish(3, promote=False)
    command(f"promote default@{held.version}")
    for expected in (second, first):
        assert command("rollback") == f"default@{expected.version}\n"
        assert firth.load().version == expected.version
    with pytest.raises(SystemExit, match="no earlier promotion"):
        command("rollback")


def test_an_alias_names_a_version_without_touching_current(command, publish):
    current, canary = publish(1).version, publish(2, promote=False).version
    command(f"promote default@{canary} --alias canary")
    assert (firth.load().version, firth.load("default@canary").version) == (current, canary)
    assert [e["pointers"] for e in json.loads(command("models --json"))] == [
        ["current"],
        ["canary"],
    ]
    assert command("models").splitlines()[1] == f"default@{canary}\t50 × 8\timport\tcanary"
    command("promote default@canary")
    command("delete default@canary")
    assert firth.load().version == canary
    with pytest.raises(firth.UnknownModelError, match="alias 'canary'"):
        firth.load("default@canary")


def test_a_damaged_version_cannot_become_current(command, publish, store):
    old, new = publish(1).version, publish(2).version
    flip_a_byte(store / "default" / old / "vectors.npy")
    for line in ("rollback", f"promote default@{old}"):
        with pytest.raises(SystemExit, match="damaged"):
            command(line)
    assert firth.load().version == new


def test_deleting_spares_a_version_in_use_and_other_models(command, publish, store):
    old, new = publish(1).version, publish(2).version
    publish(name="other")
    with pytest.raises(SystemExit, match="in use as current"):
        command(f"delete default@{new}")
    command(f"delete default@{old}")
    assert Store.at(store).versions("default") == [new]
    command("delete default")
    with pytest.raises(firth.UnknownModelError, match=r"Choose one of: other\."):
        firth.load()
    assert publish(dim=3).version == firth.load().version


def test_pruning_keeps_what_is_named_recent_young_or_unfinished(command, publish, store):
    folder, seed = store / "default", publish(promote=False).version

    def aged(days):
        version = new_version(datetime.now(UTC) - timedelta(days=days))
        shutil.copytree(folder / seed, folder / version)
        return version

    promoted = [aged(days) for days in range(30, 23, -1)]
    for version in promoted:
        command(f"promote default@{version}")
    canary, forgotten, candidate, crashed, unfinished = map(aged, (50, 40, 1, 9, 0.5))
    command(f"promote default@{canary} --alias canary")
    for version in (crashed, unfinished):
        (folder / version / "manifest.json").unlink()

    before = files_in(store)
    doomed = "".join(f"default@{version}\n" for version in [forgotten, *promoted[:2], crashed])
    assert command("prune --dry-run") == doomed
    assert files_in(store) == before
    assert command("prune") == doomed
    assert Store.at(store).versions("default") == [
        canary,
        *promoted[2:],
        candidate,
        unfinished,
        seed,
    ]
    command("prune --keep 1 --min-age 0")
    assert Store.at(store).versions("default") == [canary, promoted[-1], unfinished]
    with pytest.raises(firth.InvalidInputError, match="being deleted"):
        releases.promote_version(Store.at(store), Reference("default", seed))


def test_a_damaged_pointer_stops_pruning(command, publish, store):
    publish()
    (store / "default" / "current").write_text("")
    with pytest.raises(SystemExit, match="damaged"):
        command("prune --min-age 0")


def test_a_diff_sees_through_a_rotation_to_the_word_that_moved(command):
    words, vectors = clustered_vectors(1500, 16)
    firth.publish(words, vectors, name="old")
    turned = vectors @ np.linalg.qr(np.random.default_rng(1).normal(size=(16, 16)))[0]
    turned[7] *= -1
    firth.publish(["new", *words[-2::-1]], turned[::-1], name="new")
    difference = json.loads(command("diff old new --json"))
    assert (difference["shared"], difference["added"], difference["lost"]) == (
        1499,
        ["new"],
        ["w1499"],
    )
    assert difference["moved"][0] == ["w7", pytest.approx(-1, abs=0.001)]
    assert difference["moved"][1][1] > 0.999
    assert 0.99 < difference["overlap"] < 1
    assert "Lost: 1 (w1499)" in command("diff old new")


def test_unrelated_models_of_different_sizes_hardly_overlap(command, publish):
    publish(1, words=500)
    publish(2, words=500, dim=12, name="other")
    assert json.loads(command("diff default other --json"))["overlap"] == pytest.approx(
        0.02, abs=0.01
    )


def test_gates_keep_a_worse_model_from_becoming_current(command, topics):
    rated = [(f"t{t}w0", f"t{u}w1", int(t == u)) for t in range(10) for u in (t, (t + 1) % 10)]
    Path("pairs.tsv").write_text("".join("{}\t{}\t{}\n".format(*line) for line in rated))
    gates = "--pairs pairs.tsv --min-pairs 0.8 --min-overlap 0.6"
    for _ in range(2):
        good = command(f"train {topics} {gates}").strip()
    assert firth.load().info["figures"]["pairs"] > 0.8

    noise = np.random.default_rng(0).normal(size=(120, 100))
    firth.export_file(firth.publish(firth.load().words, noise, name="noise"), "noise.vec")
    with pytest.raises(SystemExit, match=r"--min-pairs is 0\.8.*firth promote") as refusal:
        command(f"import noise.vec {gates}")
    with pytest.raises(SystemExit, match=r"--min-overlap is 0\.6"):
        command(f"promote {str(refusal.value).split()[1]} --min-overlap 0.6")
    assert firth.load().version in good


def test_a_gate_that_cannot_measure_does_not_pass(command, publish, topics, store):
    with pytest.raises(SystemExit, match="needs a file"):
        command(f"train {topics} --min-analogies 0.5")
    with pytest.raises(SystemExit, match=r"missing\.txt"):
        command(f"train {topics} --analogies missing.txt")
    assert not store.exists()
    Path("questions.txt").write_text("a b c d\n")
    with pytest.raises(firth.NotPromotedError, match="nothing could be measured"):
        publish(analogies="questions.txt", min_analogies=0)


def test_another_dimension_is_held_back_even_if_the_current_words_are_damaged(store):
    old = firth.publish(["oak", "elm"], np.eye(2))
    flip_a_byte(store / "default" / old.version / "words.npy")
    with pytest.raises(firth.NotPromotedError, match="3 dimensions"):
        firth.publish(["oak", "elm"], np.eye(2, 3))
