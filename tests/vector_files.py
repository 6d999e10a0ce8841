"""Read a vector file without publishing it, and compare what came with what should have."""

from pathlib import Path

import numpy as np

from firth.formats import importing
from firth.formats.incoming import ImportSettings
from tests.samples import ROOT

VECTORS = ROOT / "tests" / "vectors"
THE_THREE = {"oak": [3, 4, 0], "elm": [4, 3, 0], "tin": [0, 0, 2]}


def read(file, **options):
    """Return the embeddings in a path or in bytes, and the notes on them."""
    if isinstance(file, bytes):
        Path("given").write_bytes(file)
        file = "given"
    embeddings, provenance = importing.read(Path(file), ImportSettings.of(options))
    return embeddings, "\n".join(provenance.corpus["notes"])


def raw(embeddings):
    return embeddings.vectors * embeddings.norms[:, None]


def assert_holds(embeddings, expected):
    assert list(embeddings.vocabulary) == list(expected)
    np.testing.assert_allclose(raw(embeddings), list(expected.values()), rtol=1e-6, atol=1e-7)


def by_word(keyed_vectors):
    return dict(zip(keyed_vectors.index_to_key, keyed_vectors.vectors, strict=True))
