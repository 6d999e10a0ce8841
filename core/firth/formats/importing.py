"""From a vector file to a published model."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from firth.embeddings import Embeddings
from firth.files import shown_name
from firth.formats import binary, fasttext, npy, projector, safetensors, table, text
from firth.formats.cleaning import cleaned
from firth.formats.incoming import ImportSettings, Incoming, ReadFormat, Rows
from firth.formats.recognition import chosen_source, format_of
from firth.model import Model
from firth.progress import Progress, silent
from firth.publishing import Release, check_ahead, publish_embeddings
from firth.store.manifest import Provenance
from firth.store.names import Reference
from firth.store.store import Location, Store

READERS: dict[ReadFormat, Callable[[Incoming], Rows]] = {
    "word2vec-text": text.read_word2vec,
    "word2vec-binary": binary.read,
    "glove": text.read_glove,
    "fasttext": fasttext.read,
    "csv": table.read,
    "npy": npy.read,
    "safetensors": safetensors.read,
    "projector": projector.read,
}


def import_file(
    path: str | os.PathLike[str],
    *,
    store: Location = None,
    progress: Progress = silent,
    **options: Any,
) -> Model:
    """Publish the vectors in a file. The options are those of `firth import`.

    What was left out, and why, is in the model's `info["corpus"]["notes"]`.
    """
    release = Release.taken_from(options)
    target = Store.at(store)
    return Model(target, run(Path(path), ImportSettings.of(options), target, release, progress))


def run(
    path: Path, settings: ImportSettings, store: Store, release: Release, progress: Progress
) -> Reference:
    check_ahead(store, release)
    embeddings, provenance = read(path, settings, progress)
    return publish_embeddings(embeddings, provenance, store, release, progress)


def read(
    path: Path, settings: ImportSettings, progress: Progress = silent
) -> tuple[Embeddings, Provenance]:
    """Read embeddings, without publishing them."""
    source = chosen_source(path, settings.member)
    with source.open() as stream:
        file = Incoming(source, stream, settings, progress)
        kind = format_of(file)
        if settings.words and kind not in ("npy", "safetensors", "projector"):
            raise file.refusal(f"has its own words, as {kind}. Leave out --words.")
        rows = READERS[kind](file)
        file.finish()
    embeddings = cleaned(file, rows)
    progress(f"Read {len(embeddings.vocabulary):,} words × {embeddings.dim} as {kind}.")
    for note in file.notes:
        progress(note)
    return embeddings, Provenance(
        settings={"method": "import", "format": kind, "limit": settings.limit},
        corpus={
            "files": 1,
            "names": [shown_name(source)],
            "rows": len(rows.words),
            "notes": file.notes,
        },
    )
