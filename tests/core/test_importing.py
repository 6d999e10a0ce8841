import bz2
import lzma
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import firth
from firth import InvalidInputError
from tests.samples import random_vectors
from tests.vector_files import THE_THREE, VECTORS, assert_holds, by_word, read

CLEAN = (VECTORS / "clean.vec").read_bytes()


@pytest.mark.parametrize(
    ("name", "more", "note"),
    [
        ("clean.vec", {}, ""),
        ("no-header.txt", {}, ""),
        ("windows.vec", {}, ""),
        ("newline.bin", {}, ""),
        ("no-newline.bin", {}, ""),
        ("clean.vec.gz", {}, ""),
        ("one-member.zip", {}, ""),
        (
            "spaces-in-words.txt",
            {". . .": [1, 0, 0], "route 66": [0, 1, 0], "new\xa0york": [1, 1, 0]},
            "",
        ),
        ("next-line-in-word.txt", {"\x85": [1, 0, 0], "wait\x85": [0, 1, 0]}, ""),
        ("cut-character.bin", {"самова\\xd1": [1, 0, 0]}, "самова"),
        ("duplicate.vec", {}, "first vector is kept: 'oak'"),
        ("zero-row.txt", {}, "no direction: '<pad>'"),
        ("more-rows.vec", {}, "counts 2 words, but 3"),
    ],
)
def test_awkward_files_give_the_right_words(name, more, note):
    embeddings, notes = read(VECTORS / name)
    assert_holds(embeddings, THE_THREE | more)
    assert note in notes
    assert bool(note) == bool(notes)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("two-members.zip", r"holds '.+', '.+'\. Choose one with --member"),
        ("fewer-rows.vec", "probably cut short.* 5 words.* 3.*--limit 3"),
        ("nan-row.txt", "line 4: 'ash'"),
        ("short-row.txt", "line 3: 'tin'"),
        ("truncated.bin", "cut short"),
        ("error-page.bin", "a web page, not vectors"),
        ("absent.vec", "No such file"),
    ],
)
def test_a_refusal_names_its_cause_and_publishes_nothing(name, message, store):
    with pytest.raises(InvalidInputError, match=message):
        firth.import_file(VECTORS / name, store=store)
    assert not store.exists()


def test_the_ways_out_that_refusals_name_work():
    assert_holds(read(VECTORS / "fewer-rows.vec", limit=3)[0], THE_THREE)
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.writestr("README", "Trees")
        archive.writestr("trees.vec", CLEAN)
    assert_holds(read("two.zip", member="trees.vec")[0], THE_THREE)
    assert_holds(
        read(b"a 1 0\nb 0 1\nweb 2.0\t1 1\n")[0], {"a": [1, 0], "b": [0, 1], "web 2.0": [1, 1]}
    )
    assert_holds(read(b"7 2\n8 3\n", format="glove")[0], {"7": [2], "8": [3]})


@pytest.mark.parametrize(
    "content",
    [
        bz2.compress(CLEAN),
        lzma.compress(CLEAN),
        CLEAN.replace(b"\n", b"\r"),
        CLEAN.replace(b"\n", b"\n\n"),
        CLEAN.replace(b" ", b"\t"),
        b"\n" + CLEAN.rstrip(),
        b"  oak +3. 4 0\n  elm .4E1 03 -0\n  tin 0 0 2\n",
    ],
)
def test_other_spellings_of_a_file_read_the_same(content):
    assert_holds(read(content)[0], THE_THREE)


@pytest.mark.parametrize(
    "row", ["1 2", "1,5 2", "true 1 2", "1 2 1e39", "1.0 2.0 3.0 4.0", "1_0 2 3"]
)
def test_a_bad_row_deep_in_a_file_is_refused_by_its_line(row):
    rows = "".join(f"w{n} 0.1234567 0.1234567 0.1234567\n" for n in range(40_000))
    with pytest.raises(InvalidInputError, match="line 40,001: 'bad'"):
        read(f"{rows}bad {row}\n".encode())


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_must_be_named(encoding):
    content = "2 2\ncafé 1 0\ncafè 0 1\n".encode(encoding)
    with pytest.raises(InvalidInputError, match="--encoding"):
        read(content)
    assert_holds(read(content, encoding=encoding)[0], {"café": [1, 0], "cafè": [0, 1]})


def test_different_words_never_become_one():
    words = [b"a\xd1", b"a\xd0", rb"a\xd1", "é".encode(), "e\u0301".encode(), b"A", b"a", b" a"]
    embeddings, _ = read(b"".join(b"%b %d 1\n" % (word, n) for n, word in enumerate(words)))
    found = [embeddings.term(word) for word in embeddings.vocabulary]
    assert [round(term.vector[0] * term.norm) for term in found] == [*range(len(words))]
    assert embeddings.term(r"a\xd1").id == 2


def test_pickles_and_workbooks_are_refused_by_name():
    with pytest.raises(InvalidInputError, match=r"gensim.*save_word2vec_format"):
        read(datapath("word2vec_3.3"))
    with pytest.raises(InvalidInputError, match=r"PyTorch.*save_file"):
        read(pickle.dumps(0x1950A86A20F9469CFC6C, 2))
    for member, message in [
        ("model/data.pkl", "PyTorch.*save_file"),
        ("xl/workbook.xml", "as CSV"),
    ]:
        with zipfile.ZipFile("saved", "w") as archive:
            archive.writestr(member, "")
        with pytest.raises(InvalidInputError, match=message):
            read("saved")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("EN.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt", {}),
        ("IT.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt", {}),
        ("crime-and-punishment.vec", {}),
        ("lee_fasttext.vec", {}),
        ("pang_lee_polarity_fasttext.vec", {"encoding": "latin-1"}),
        ("toy-model.vec", {}),
        ("word2vec_pre_kv_c", {}),
        ("high_precision.kv.txt", {}),
        ("high_precision.kv.bin", {"binary": True}),
        ("euclidean_vectors.bin", {"binary": True}),
        ("poincare_vectors.bin", {"binary": True}),
        ("test_glove.txt", {"no_header": True}),
    ],
)
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # gensim's files
def test_real_files_read_as_gensim_reads_them(name, options):
    expected = by_word(KeyedVectors.load_word2vec_format(datapath(name), **options))
    assert_holds(read(datapath(name), encoding=options.get("encoding"))[0], expected)


@pytest.mark.parametrize("options", [{}, {"binary": True}, {"write_header": False}])
def test_gensims_exports_read_whole_or_up_to_a_limit(options):
    theirs = KeyedVectors(100)
    theirs.add_vectors(*random_vectors(3000, 100))
    theirs.save_word2vec_format("theirs", **options)
    assert_holds(read("theirs")[0], by_word(theirs))
    assert_holds(read("theirs", limit=2900)[0], dict([*by_word(theirs).items()][:2900]))


def test_an_imported_model_folds_case_unless_told_not_to(store):
    model = firth.import_file(VECTORS / "clean.vec", store=store, name="trees")
    assert model.similarity("Oak", "elm") == pytest.approx(0.96)
    assert model.norm("oak") == 5
    assert str(Path(VECTORS)) not in str(model.info)
    assert "Oak" not in firth.import_file(VECTORS / "clean.vec", store=store, keep_case=True)
    assert np.array_equal(firth.load("trees", store).vectors, model.vectors)
