import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from firth import InvalidInputError
from tests.vector_files import THE_THREE, assert_holds, read

MATRIX = np.array([*THE_THREE.values()], np.float32)


@pytest.fixture(autouse=True)
def word_list(isolated):
    Path("words.txt").write_text("oak\nelm\ntin\n")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("kind", ["<f2", "<f4", ">f4", "<f8", ">f8", "g", "i1", ">i2", "<u8"])
def test_any_type_and_order_of_npy_reads_right(kind, order):
    np.save("m.npy", MATRIX.astype(kind, order=order))
    assert_holds(read("m.npy", words="words.txt")[0], THE_THREE)
    assert_holds(read("m.npy", words="words.txt", limit=1)[0], {"oak": [3, 4, 0]})


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (MATRIX.astype(object), "pickled"),
        (MATRIX.astype(complex), "real numbers"),
        (MATRIX[0], "shape"),
        (MATRIX[:2], "2 rows, but words.txt has 3 words"),
        (MATRIX.astype(float) * 1e300, "not finite in row 1, the vector of 'oak'"),
    ],
)
def test_an_unusable_array_is_refused(array, message):
    np.save("m.npy", array)
    with pytest.raises(InvalidInputError, match=message):
        read("m.npy", words="words.txt")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w.txt", "\ufeffoak\r\nelm\r\ntin\r\n\r\n"),
        ("w.txt", "oak \n  \nelm \ntin \n"),
        ("w.txt", "oak 9\nelm 8\ntin 7"),
        ("w.tsv", "word\tcount\noak\t9\nelm\t8\ntin\t7\n"),
        ("w.csv", 'word\n"oak"\n"elm"\n"tin"\n'),
        ("w.csv", ",word,count\n0,oak,9\n1,elm,8\n2,tin,7\n"),
        ("w.csv", "0,oak\n1,elm\n2,tin\n"),
        ("w.csv", "Word,id\ntin,2\noak,0\nelm,1\n"),
        ("w.csv", "count;Word\n9;oak\n8;elm\n7;tin\n"),
        ("w.csv", "word;kind\noak;tree\nelm;tree\ntin;metal\n"),
        ("w.csv", "Trees,\n\nword,count\noak,9\n \nelm,8\ntin,7\n,\n"),
        ("w.csv", '"","x"\n"1","oak"\n"2","elm"\n"3","tin"\n'),
        ("w.csv", ",0\n0,oak\n1,elm\n2,tin\n"),
        ("w.csv", "0,1\noak,9\nelm,8\ntin,7\n"),
        ("w.tsv", '"word"\t"count"\n"oak"\t"9"\n"elm"\t"8"\n"tin"\t"7"\n'),
        ("w.tsv", "Word\noak\nelm\ntin\n"),
        ("w.txt", "1\toak\n2\telm\n3\ttin\n"),
        ("w.txt", "2 tin\n0 oak\n1 elm\n"),
        ("w.txt", "oak,9\nelm,8\ntin,7\n"),
        ("w.txt", '"oak"\n"elm"\n"tin"\n'),
        ("w.txt", "tin 2\noak 0\nelm 1\n"),
        ("w.json", '["oak", "elm", "tin"]'),
        ("w.json", '{"tin": 2, "oak": 0, "elm": 1}'),
        ("w.json", '{"2": "tin", "0": "oak", "1": "elm"}'),
        ("w.json", '{"model": {"vocab": [["oak", 0], ["elm", -1], ["tin", -2]]}}'),
    ],
)
def test_word_lists_read_alike_however_they_were_saved(name, content):
    np.save("m.npy", MATRIX)
    Path(name).write_bytes(content.encode())
    assert_holds(read("m.npy", words=name)[0], THE_THREE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"oak\nelm\ntin\nash\n", "has 4 words"),
        (b"word,count\noak,9\nelm,8\n", "has 2 words"),
        (b"9,oak\n8,elm\n7,tin\n", "Head the column"),
        (b",word\n2,tin\n0,oak\n1,elm\n", "out of order"),
        ("oak\nelm\ntin\n".encode("utf-16"), "w.csv .* --encoding utf-16"),
        (b"", "has 0 words"),
    ],
)
def test_a_doubtful_word_list_is_refused(content, message):
    np.save("m.npy", MATRIX)
    Path("w.csv").write_bytes(content)
    with pytest.raises(InvalidInputError, match=message):
        read("m.npy", words="w.csv")


def test_ids_beside_their_counts_stay_words():
    np.save("m.npy", MATRIX)
    Path("words.txt").write_text("1 9\n2 8\n3 7\n")
    assert list(read("m.npy", words="words.txt")[0].vocabulary) == ["1", "2", "3"]


def test_a_bare_matrix_asks_for_its_words():
    np.save("m.npy", MATRIX)
    np.savetxt("m.txt", MATRIX)
    for name in ("m.npy", "m.txt"):
        with pytest.raises(InvalidInputError, match="--words FILE"):
            read(name)
        assert_holds(read(name, words="words.txt")[0], THE_THREE)


@pytest.mark.parametrize("kind", ["f2", "f4", "f8", "i1", "u2", "i4", "i8"])
def test_a_language_models_input_embeddings_are_found(kind):
    padded = np.vstack([MATRIX, [[1, 1, 1]]]).astype(kind)
    others = {"lm_head.weight": np.ones((4, 3)), "wpe.weight": np.ones((400_000, 1), "f4")}
    save_file({"model.embed_tokens.weight": padded, **others}, "m.safetensors")
    tokenizer = {
        "model": {"vocab": {"elm": 1, "oak": 0}},
        "added_tokens": [{"id": 2, "content": "tin"}],
    }
    Path("tokenizer.json").write_text(json.dumps(tokenizer))
    for file in ("m.safetensors", gzip.compress(Path("m.safetensors").read_bytes(), 1)):
        embeddings, notes = read(file)
        assert_holds(embeddings, THE_THREE)
        assert "1 row(s) that no word names" in notes


def test_a_choice_of_tensors_must_be_settled():
    save_file({"users": MATRIX + 1, "items": MATRIX}, "m.safetensors")
    with pytest.raises(InvalidInputError, match=r"--tensor NAME: 'items' \[3, 3\], 'users'"):
        read("m.safetensors", words="words.txt")
    assert_holds(read("m.safetensors", words="words.txt", tensor="items")[0], THE_THREE)


@pytest.mark.parametrize(
    ("kind", "data", "values"),
    [
        ("BF16", "803f 40c0 003e", [1, -3, 0.125]),
        ("F8_E4M3", "38 fe 01", [1, -448, 2**-9]),
        ("F8_E5M2", "3c fb 01", [1, -57344, 2**-16]),
        ("F8_E4M3FNUZ", "40 ff 01", [1, -240, 2**-10]),
        ("F8_E5M2FNUZ", "40 ff 01", [1, -57344, 2**-17]),
        ("F8_E8M0", "7f 80 7e", [1, 2, 0.5]),
        ("BOOL", "01 00 01", [1, 0, 1]),
    ],
)
def test_the_types_that_numpy_lacks_read_as_their_standards_say(kind, data, values):
    data = bytes.fromhex(data)
    header = json.dumps({"w": {"dtype": kind, "shape": [1, 3], "data_offsets": [0, len(data)]}})
    Path("words.txt").write_text("oak")
    content = len(header).to_bytes(8, "little") + header.encode() + data
    assert_holds(read(content, words="words.txt")[0], {"oak": values})
