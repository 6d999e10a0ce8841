import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import firth
from firth.store.store import Store
from tests.samples import files_in, flip_a_byte, random_vectors


def test_publishing_keeps_directions_and_lengths_in_plain_npy_files(publish, store):
    model = publish()
    _, raw = random_vectors(50, 8)
    folder = store / "default" / model.version
    vectors, norms = np.load(folder / "vectors.npy"), np.load(folder / "norms.npy")
    assert vectors * norms[:, None] == pytest.approx(raw, rel=1e-5)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)


def test_the_last_promoted_version_is_current_and_older_ones_stay(publish, store):
    first, second, held = publish(1), publish(2), publish(3, promote=False)
    assert first.version < second.version < held.version
    assert firth.load(store=store).version == second.version
    assert (firth.load(f"default@{first.version}", store).vectors == first.vectors).all()


def test_a_flipped_byte_in_any_file_is_noticed(publish, store):
    for path in (store / "default" / publish().version).iterdir():
        whole = path.read_bytes()
        for at in range(0, len(whole), 37):
            flip_a_byte(path, at)
            with pytest.raises(firth.StoreError, match="damaged"):
                firth.load(store=store)
            path.write_bytes(whole)


@pytest.mark.parametrize(
    ("change", "cause"), [({"dim": 9}, "9 dimensions"), ({"words": 24}, "26 of")]
)
def test_a_probable_mistake_is_stored_but_not_promoted(publish, store, change, cause):
    good = publish()
    with pytest.raises(firth.NotPromotedError, match=f"{cause}.*firth promote default@"):
        publish(**change)
    assert firth.load(store=store).version == good.version
    assert len(Store.at(store).versions("default")) == 2


def test_publishers_at_once_lose_no_version(publish, store):
    with ThreadPoolExecutor(8) as pool:
        versions = {model.version for model in pool.map(publish, range(24))}
    assert set(json.loads((store / "default" / "current").read_text())["promoted"]) == versions


@pytest.mark.parametrize("earlier_versions", [0, 1])
def test_an_interrupted_publisher_leaves_nothing(publish, store, monkeypatch, earlier_versions):
    for seed in range(earlier_versions):
        publish(seed)
    before = files_in(store)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Store, "write", interrupt)
    with pytest.raises(KeyboardInterrupt):
        publish()
    assert files_in(store) == before


@pytest.mark.parametrize("name", ["../up", "a/b", "", ".hidden", "a@b", "x" * 64, "a\n"])
def test_names_cannot_leave_the_store(publish, store, name):
    with pytest.raises(firth.InvalidInputError, match="cannot be a name"):
        publish(name=name)
    with pytest.raises(firth.UnknownModelError):
        firth.load(name, store)


def test_only_an_unnamed_empty_store_gives_way_to_the_starter(publish, store, monkeypatch):
    assert "cat" in firth.load()
    with pytest.raises(firth.UnknownModelError):
        firth.load(store=store)
    own = publish(store=None)
    assert firth.load().version == own.version
    monkeypatch.setenv("FIRTH_STORE", str(store))
    with pytest.raises(firth.UnknownModelError):
        firth.load()


def test_a_copied_model_is_known_by_its_new_name(publish, store):
    publish()
    shutil.copytree(store / "default", store / "copy")
    assert firth.load("copy", store).info["name"] == "copy"
