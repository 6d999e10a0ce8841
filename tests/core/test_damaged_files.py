"""Fuzz every parser: a cut or damaged file gives a result or a message, in little memory."""

import random
import re
import struct
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

import firth
from firth.embeddings import Embeddings
from tests.samples import random_vectors
from tests.vector_files import THE_THREE, VECTORS, raw, read

EXPORTS = ["m.vec", "m.bin", "m.csv", "m.npy", "m.safetensors", "m.vec.gz", "m.bin.xz"]
SAMPLES = [
    *EXPORTS,
    "no-header.txt",
    "flyers-spreadsheet.csv",
    "one-member.zip",
    "m.tsv",
    "toy-model.bin",
]
# Any other exception that a parser raised would be a crash, dressed up as a message.
EXPECTED_CAUSES = re.compile(r"zipfile|gzip|zlib|lzma|isal|compression|numpy/lib/_format|xopen")


@pytest.fixture(params=SAMPLES)
def sample(request):
    name = request.param
    if name.startswith("m."):
        embeddings = Embeddings.of([*THE_THREE], [*THE_THREE.values()])
        firth.export_file(embeddings, name, format="projector" if name == "m.tsv" else None)
    else:
        source = Path(datapath(name)) if name.startswith("toy") else VECTORS / name
        Path(name).write_bytes(source.read_bytes())
    return Path(name)


def outcome(path, content):
    path.write_bytes(content)
    try:
        return read(path)[0]
    except firth.InvalidInputError as error:
        if cause := error.__cause__:
            frames = cause.__traceback__
            files = []
            while frames:
                files.append(frames.tb_frame.f_code.co_filename)
                frames = frames.tb_next
            origin = " ".join([type(cause).__module__, *files])
            assert isinstance(cause, EOFError) or EXPECTED_CAUSES.search(origin), (cause, content)
        return None


def test_a_cut_file_is_refused_or_gives_its_first_words_rightly(sample):
    content, whole = sample.read_bytes(), read(sample)[0]
    for end in range(0, len(content), max(len(content) // 200, 1)):
        cut = outcome(sample, content[:end])
        # Without a header, the first row alone cannot tell how long a row should be.
        if cut and (count := len(cut.vocabulary)) > 1:
            assert list(cut.vocabulary) == list(whole.vocabulary)[:count]
            np.testing.assert_allclose(raw(cut), raw(whole)[:count], rtol=1e-6)


@pytest.mark.parametrize("kind", ["word2vec-text", "glove", "csv", "projector"])
def test_a_cut_inside_the_last_number_is_refused(kind):
    firth.export_file(Embeddings.of(*random_vectors(3, 20)), "m", format=kind)
    content = Path("m").read_bytes().rstrip()
    assert len(outcome(Path("m"), content).vocabulary) == 3
    assert outcome(Path("m"), content[:-4]) is None


def test_a_damaged_file_is_refused_or_gives_a_usable_model(sample):
    content, rng = sample.read_bytes(), random.Random(0)
    pieces = [
        b"",
        b"\0",
        b"\n",
        b" ",
        b'"',
        b"-",
        b"\xff\xff\xff\x7f",
        b"9" * 12,
        b",",
        b"\xff" * 8,
    ]
    for _ in range(250):
        damaged = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(rng.choice([min(100, len(damaged)), len(damaged)]))
            piece = rng.choice([rng.randbytes(1), rng.choice(pieces)])
            damaged[at : at + rng.choice([0, 1, len(piece)])] = piece
        if embeddings := outcome(sample, damaged):
            np.testing.assert_allclose(np.linalg.norm(embeddings.vectors, axis=1), 1, rtol=1e-5)


def test_a_headers_claim_allocates_nothing():
    huge = 10**9
    tensor = b'{"w":{"dtype":"F32","shape":[3,%d],"data_offsets":[0,%d]}}' % (huge, 12 * huge)
    array = b"{'descr': '<f4', 'fortran_order': True, 'shape': (3, %d)}\n" % huge
    toy = Path(datapath("toy-model.bin")).read_bytes()
    Path("given.words.json").write_text('["a", "b", "c"]')
    claims = [
        b"%d 3\noak 1 2 3\n" % huge,
        b"3 %d\noak \0\0\0\0" % huge,
        struct.pack("<q", len(tensor)) + tensor,
        struct.pack("<q", 99_000_000) + b"{",
        b"\x93NUMPY\1\0" + struct.pack("<h", len(array)) + array,
        b"\x93NUMPY\2\0" + struct.pack("<i", huge),
        toy[:64] + struct.pack("<2i", huge, huge) + toy[72:],
    ]
    tracemalloc.start()
    try:
        assert [outcome(Path("given"), claim) for claim in claims] == [None] * len(claims)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_a_binary_file_whose_line_ends_were_converted_is_refused():
    rows = [b"2 1", b"oak \0\0\x80?", b"elm \0\0\0@", b""]
    with pytest.raises(firth.InvalidInputError, match="line ends converted"):
        read(b"\r\n".join(rows))
