import bz2
import gzip
import lzma
import os
import re
import zipfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from firth import InvalidInputError
from firth.arrays import slices
from firth.progress import silent
from firth.text import TextRules
from firth_trainer.corpus import lexicon, sources
from firth_trainer.corpus.encoding import encode
from firth_trainer.corpus.id_file import IdFile
from firth_trainer.settings import TrainingSettings
from tests.samples import CORPORA

TEXT = "The café is open\nthe end\n"
LINES = [["the", "café", "is", "open"], ["the", "end"]]


def read(text, **settings):
    """Return the lines as training will see them, and check the counts against them."""
    with encode(text, TrainingSettings(**{"min_count": 1, **settings}), silent) as corpus:
        lines = [[]]
        for word_id in corpus.ids.read(slice(0, len(corpus.ids))).tolist():
            lines.append([]) if word_id < 0 else lines[-1].append(corpus.words[word_id])
    counts = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
    assert counts == Counter(word for line in lines for word in line)
    assert list(counts.values()) == sorted(counts.values(), reverse=True)
    return [line for line in lines if line]


def saved(content, name="corpus"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content)
    return name


@pytest.mark.parametrize(("name", "word"), [("hindi.txt", "किताब"), ("accents.txt", "café")])
def test_a_word_with_marks_is_one_word(name, word):
    assert [line.count(word) for line in read(CORPORA / name)] == [1, 1]


def test_item_ids_stay_as_they_are():
    assert read(CORPORA / "baskets.txt", tokenizer="whitespace") == [
        ["SKU-001", "SKU-002", "A/7"],
        ["SKU-002", "A/7", "sku-001"],
    ]


def test_another_encoding_is_refused_until_it_is_named():
    with pytest.raises(InvalidInputError, match=r"latin-1\.txt is not utf-8.*--encoding"):
        read(CORPORA / "latin-1.txt")
    assert read(CORPORA / "latin-1.txt", encoding="latin-1")[1] == ["le", "café", "est", "fermé"]
    with pytest.raises(InvalidInputError, match="--encoding utf-16"):
        read(saved(TEXT.encode("utf-16")))
    assert read("corpus", encoding="utf-16") == LINES


def test_text_without_spaces_is_refused_but_may_be_quoted():
    with pytest.raises(InvalidInputError, match=r"no spaces.*jieba"):
        read(CORPORA / "unspaced.txt")
    assert read(["今天 早上 我们 去 公园"]) == [["今天", "早上", "我们", "去", "公园"]]
    assert read([TEXT * 20 + "今天早上我们去公园散步"]) == LINES * 20


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(TEXT.encode()),
        bz2.compress(TEXT.encode()),
        lzma.compress(TEXT.encode()),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n\r\n").encode(),
        TEXT.replace("\n", "\r").replace(" ", "\t").encode(),
        TEXT.strip().encode(),
    ],
    ids=["gzip", "bzip2", "xz", "bom", "crlf", "cr-and-tabs", "no-last-newline"],
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    assert read(saved(content)) == LINES
    assert read("corpus", tokenizer="whitespace")[0] == ["The", "café", "is", "open"]


def test_folders_and_archives_are_read_without_their_hidden_files():
    saved(b"the end", "texts/b.txt")
    saved(b"\0\1", "texts/.DS_Store")
    with zipfile.ZipFile("texts/a.zip", "w") as archive:
        archive.writestr("in/first.txt", "The café is open")
        archive.writestr("__MACOSX/._first.txt", b"\0")
    assert read("texts") == read(["texts/a.zip", "texts/b.txt"]) == LINES


def test_linked_folders_are_read_once_and_a_store_is_not(publish):
    saved(TEXT.encode(), "elsewhere/a.txt")
    publish(store="texts/models")
    Path("texts/linked").symlink_to("../elsewhere")
    Path("texts/loop").symlink_to(".")
    assert read("texts") == LINES


def test_an_office_document_is_not_read_as_an_archive():
    with zipfile.ZipFile("letter.docx", "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types></Types>")
    with pytest.raises(InvalidInputError, match="plain text"):
        read("letter.docx")


def test_sentences_may_be_strings_or_lists():
    assert read(iter(TEXT.splitlines())) == read(iter(LINES)) == LINES
    assert read([["New York", "a\nb"], []]) == [["New York", "a\nb"]]
    assert read([["New York", "it's"]], tokenizer="words") == [["new", "york", "it", "s"]]


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ([], {}, "empty"),
        (["... !"], {}, "empty"),
        (["a b c"], {"min_count": 5}, "No word occurs at least 5 times.*--min-count"),
        (["a", "b", "a", "b"], {}, "no pairs"),
        ("missing.txt", {}, "no file or folder 'missing.txt'"),
        (["misspelt.txt", "other.txt"], {}, "no file or folder 'misspelt.txt'"),
        ("word " * 100, {}, "Cannot read 'word word"),
        ([["a", "b"], "c d"], {}, "all strings, or all lists"),
        (["c d", ["a", "b"]], {}, "all strings, or all lists"),
        ([[1, 2]], {}, "non-empty string: 2"),
        (["a" * 3_000_000], {}, "no space or line end"),
    ],
)
def test_an_unusable_corpus_is_refused_with_its_cause(text, settings, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(text, **settings)


@given(st.lists(st.integers(0, 1500), max_size=8), st.integers(100, 3000))
def test_stretches_share_out_the_ids_and_cut_only_long_lines(lengths, step):
    ids = np.array([i for length in lengths for i in [*range(length), -1]], np.int32)
    with closing(IdFile()) as file:
        file.append(ids)
        stretches = [file.read_lines(part) for part in slices(len(ids), step)]
    assert [i for stretch in stretches for i in stretch] == ids.tolist()
    assert all(s[0] == -1 for s in stretches[1:] if s.size) or max(lengths) > 1000


def test_ids_are_read_whole_when_the_system_returns_them_in_parts(monkeypatch):
    whole = os.preadv
    monkeypatch.setattr(os, "preadv", lambda fd, buffers, at: whole(fd, [buffers[0][:10]], at))
    with closing(IdFile()) as file:
        file.append(np.arange(100, dtype=np.int32))
        assert file.read(slice(5, 200)).tolist() == [*range(5, 100)]


def test_a_cut_archive_is_refused():
    with pytest.raises(InvalidInputError, match=r"Cannot read corpus.*cut short"):
        read(saved(gzip.compress(TEXT.encode() * 100)[:-12]))


@pytest.mark.parametrize("threads", [1, 3])
def test_real_text_across_many_blocks_matches_a_plain_count(threads, monkeypatch):
    monkeypatch.setattr(sources, "BLOCK_BYTES", 4096)
    monkeypatch.setattr(lexicon, "REMEMBERED_RUNS", 2047)  # The table of runs starts over often.
    path = Path(datapath("lee_background.cor"))
    lines = [re.findall(r"\w+", line) for line in path.read_text().lower().splitlines()]
    counts = Counter(word for line in lines for word in line)
    expected = [[word for word in line if counts[word] >= 3] for line in lines]
    assert read(path, min_count=3, threads=threads) == expected


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\n"), max_size=30)),
    st.sampled_from(["words", "whitespace"]),
)
def test_the_kernels_split_any_text_as_queries_do(lines, tokenizer):
    lines = ["one two three four " * 20, "—".join("abcdefgh" * 40), *lines]
    expected = [TextRules(tokenizer=tokenizer).split(line) for line in lines]
    assert read(lines, tokenizer=tokenizer) == [line for line in expected if line]
