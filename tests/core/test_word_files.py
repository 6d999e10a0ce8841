from pathlib import Path

import pytest

from firth import InvalidInputError
from firth.word_files import read_words


@pytest.mark.parametrize("content", ['oak,\n,\n"a,b",\n', 'oak\n""\n"a,b"\n', "oak;\n;\na,b;\n"])
def test_a_spreadsheets_column_reads_as_its_words(content):
    Path("w.CSV").write_text(content)
    assert read_words("w.CSV") == ["oak", "a,b"]


@pytest.mark.parametrize(("name", "words"), [("w.csv", ["oak"]), ("w.txt", ["Term", "oak"])])
def test_only_a_spreadsheet_has_a_heading(name, words):
    Path(name).write_text("\nTerm\noak\n")
    notes = []
    assert read_words(name, notes.append) == words
    assert ["'Term'" in note for note in notes] == [True] * (2 - len(words))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("w.csv", b"oak,9\nelm,8\n", "'oak', '9'"),
        ("w.txt", b'[\n  "oak",\n  "elm"\n]\n', "JSON list"),
        ("w.txt", b"caf\xe9\n", "as UTF-8"),
        ("w.txt", "oak\n".encode("utf-16"), "as UTF-8"),
    ],
)
def test_anything_but_words_is_refused(name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(InvalidInputError, match=message) as refusal:
        read_words(name)
    assert "--encoding" not in str(refusal.value)
