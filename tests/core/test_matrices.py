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
