"""tests/stores/format-1 is what users have on their disks. It is never written again.

trees      first oak (3, 4, 0), elm (4, 3, 0), tin (0, 0, 2); now elm is (0, 5, 12), and there is
           a café with a combining accent. Its alias `canary` is cased and has subwords.
indexed    1,000 random vectors, with an index although they are too few to need one
"""

import json
import shutil

import numpy as np
import pytest

import firth
from firth import releases
from firth.store.manifest import FORMAT
from firth.store.names import Reference
from firth.store.store import Store
from tests.samples import ROOT, files_in, unit
from tests.serving import eventually, run


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(ROOT / "tests" / "stores" / "format-1", tmp_path / "store")


def test_every_version_opens_and_reading_changes_nothing(store):
    before, opened = files_in(store), Store.at(store)
    entries = [
        entry for name in opened.promoted_models() for entry in releases.history(opened, name)
    ]
    assert [(e["name"], e["words"], e["pointers"], e["promoted"]) for e in entries] == [
        ("indexed", 1000, ["current"], True),
        ("trees", 3, [], True),
        ("trees", 4, ["current"], True),
        ("trees", 2, ["canary"], False),
    ]
    for entry in entries:
        assert len(firth.load("{name}@{version}".format(**entry), store).words) == entry["words"]
    assert opened.backup_pointer("trees") == opened.pointer("trees")
    assert len(opened.pointer("trees").deleted) == 1
    assert files_in(store) == before


def test_the_current_version_gives_its_known_answers(store):
    model = firth.load("trees", store)
    assert model.similarity("Oak", "elm") == pytest.approx(20 / 65)
    assert (model.norm("elm"), model.vector("caf\u00e9").tolist()) == (13, [1, 0, 0])
    assert model.neighbors("oak", filter={"list": "metals"}) == [("tin", 0)]
    assert (model.complete("e"), model.suggest("xoak")) == (["elm"], ["oak"])
    assert list(model.snapshot.embeddings.dimensions) == ["leaf", "bark", "ore"]
    training = Store.at(store).arrays(
        model.snapshot.reference, model.snapshot.manifest.training_files
    )
    assert training["counts"].tolist() == [40, 30, 20, 10]
    assert training["contexts"].ravel().tolist() == list(range(12))


def test_the_alias_keeps_its_case_and_its_subwords(store):
    from gensim.models.fasttext import ft_ngram_hashes

    model = firth.load("trees@canary", store)
    assert model.similarity("Oak", "oak") == 0
    rows = [(bucket, 1, 0) for bucket in ft_ngram_hashes("Acorn", 3, 3, 8)]
    assert model.vector("Acorn") == pytest.approx(unit(np.mean(rows, axis=0)))


def test_the_index_and_the_stored_neighbours_find_the_nearest(store):
    model = firth.load("indexed", store)
    vectors = np.load(store / "indexed" / model.version / "vectors.npy")
    searcher = model.snapshot.searcher
    truth = np.argsort(-(vectors @ vectors.T), axis=1)[:, :3]
    assert (searcher.known_hits([0, 50]).ids[:, :3] == truth[[0, 50]]).all()
    # The index itself, since a searcher would fall back on exhaustive search if it were wrong.
    found, _ = searcher.index.candidates(vectors, 60, searcher.probes.word)
    assert (found[:, None, :] == truth[:, :, None]).any(axis=2).mean() > 0.99
    assert model.neighbors("999", 1)[0].word == str(truth[999, 1])


def test_it_can_be_rolled_back_and_published_to(store):
    releases.rollback(Store.at(store), "trees")
    assert firth.load("trees", store).similarity("oak", "elm") == pytest.approx(0.96)
    new = firth.publish(["oak", "elm"], np.eye(2, 3), name="trees", store=store)
    assert firth.load("trees", store).version == new.version


def test_a_newer_format_is_refused_by_name_and_the_version_before_it_is_served(store, serve):
    newer, earlier = Store.at(store).pointer("trees").promoted
    (store / "trees" / newer / "manifest.json").write_text(json.dumps({"format": FORMAT + 1}))
    message = f"trees@{newer} is in store format {FORMAT + 1}, and this Firth reads up to"
    assert message in run("vector", "oak", "--model", "trees", "--store", store, check=False).stderr
    with pytest.raises(firth.StoreError, match=f"{message}.*Upgrade"):
        releases.promote(Store.at(store), Reference("trees", newer), "next")
    server = serve("--store", store)
    eventually(lambda: message in server.log)
    assert server.version("trees") == earlier
