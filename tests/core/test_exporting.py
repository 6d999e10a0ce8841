import csv
import json
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file

import firth
from firth.embeddings import Embeddings
from firth.formats.exporting import WRITERS
from firth.formats.importing import READERS
from tests.samples import files_in, random_vectors
from tests.vector_files import assert_holds, read

AWKWARD = st.text(" \t\r\n\"',;=-+.01e\x00\x85\xa0\ufeff\u2028", min_size=1, max_size=4)
WORDS = st.lists(st.text(min_size=1) | AWKWARD, min_size=1, max_size=8, unique=True)


@pytest.mark.parametrize(
    ("name", "kind", "options"),
    [
        ("out.vec", None, {}),
        ("out.vec.gz", None, {}),
        ("out.bin", None, {"binary": True}),
        ("out.txt", "glove", {"no_header": True}),
    ],
)
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # gensim's files
def test_gensim_reads_an_export_at_its_original_length(name, kind, options, publish):
    words, vectors = random_vectors(900, 300)
    firth.export_file(publish(words=900, dim=300), name, format=kind)
    theirs = KeyedVectors.load_word2vec_format(name, **options)
    assert theirs.index_to_key == words
    np.testing.assert_allclose(theirs.vectors, vectors, rtol=3e-7)


def test_each_matrix_opens_in_its_own_library(publish):
    model, (words, vectors) = publish(), random_vectors(50, 8)
    firth.export_file(model, "a.npy")
    firth.export_file(model, "b.safetensors")
    firth.export_file(model, "c.tsv", format="projector")
    for matrix in np.load("a.npy"), load_file("b.safetensors")["weight"], np.loadtxt("c.tsv"):
        np.testing.assert_allclose(matrix, vectors, rtol=4e-7)
    assert json.loads(Path("a.words.json").read_text()) == words
    assert Path("c.metadata.tsv").read_text().splitlines() == words


@pytest.mark.parametrize("kind", [kind for kind in WRITERS if kind in {*READERS, "tsv"}])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(words=WORDS, dim=st.integers(1, 4))
def test_any_word_reads_back_as_itself_or_is_left_out_aloud(kind, words, dim):
    words = list(dict.fromkeys([*words, "plain"]))
    vectors = random_vectors(len(words), dim)[1]
    said = []
    embeddings = Embeddings.of(words, vectors)
    firth.export_file(embeddings, "out", format=kind, skip_unfit=True, progress=said.append)
    back, _ = read("out")
    kept = set(back.vocabulary)
    assert_holds(back, {w: vector for w, vector in zip(words, vectors, strict=True) if w in kept})
    if lost := set(words) - kept:
        assert kind not in ("csv", "tsv", "npy", "safetensors")
        assert f"Left out {len(lost)} word" in said[0]
        assert all(any(c.isspace() or c == "\ufeff" for c in word) for word in lost)


def test_a_word_that_does_not_fit_stops_the_export_and_spares_the_old_file():
    Path("out.vec").write_text("old")
    before = files_in(".")
    with pytest.raises(firth.InvalidInputError, match=r"'new york'.*--skip-unfit"):
        firth.export_file(Embeddings.of(["new york", "oak"], np.eye(2)), "out.vec")
    assert files_in(".") == before


def test_an_interrupted_export_leaves_no_half_file(publish):
    def interrupt(_):
        raise KeyboardInterrupt

    model = publish()
    Path("out.npy").write_text("old")
    before = files_in(".")
    with pytest.raises(KeyboardInterrupt):
        firth.export_file(model, "out.npy", progress=interrupt)
    assert files_in(".") == before


def test_a_spreadsheet_finds_no_formula():
    words = ["=1+1", "+a", "-a", "@a", "\t=a", " =a", "'=1+1"]
    embeddings = Embeddings.of(words, np.ones((7, 2)), dimensions=["=x", "y"])
    with firth.export_file(embeddings, "out.csv")[0].open(newline="") as file:
        header, *rows = csv.reader(file)
    assert [header[1], *(row[0] for row in rows)] == [f"'{text}" for text in ["=x", *words]]
    back, _ = read("out.csv")
    assert (list(back.vocabulary), back.dimensions) == (words, ["=x", "y"])
