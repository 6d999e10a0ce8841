"""One version of a model, loaded and ready for queries."""

import mmap
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from firth.embeddings import Embeddings
from firth.search.index import Index
from firth.search.searcher import Searcher
from firth.store.manifest import Manifest
from firth.store.names import Reference
from firth.store.store import Store
from firth.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Nothing in it changes, so any number of threads may query it."""

    manifest: Manifest
    embeddings: Embeddings
    searcher: Searcher

    @classmethod
    def load(cls, store: Store, reference: Reference, copy_to: Path | None = None) -> Self:
        """Check and map a version: in place, or as a private copy in the folder `copy_to`."""
        reference = store.resolve(reference)
        manifest = store.manifest(reference)
        files = dict(manifest.files)
        index = probes = None
        if manifest.index:
            # FAISS keeps its own copy, so the file goes before the vectors come.
            record = {"index": files.pop("index")}
            index = Index.from_bytes(store.arrays(reference, record, copy_to)["index"])
            probes = manifest.index.probes
        arrays = store.arrays(reference, files, copy_to)
        embeddings = Embeddings.from_arrays(
            arrays, manifest.text, manifest.subwords, manifest.dimensions
        )
        return cls(
            manifest,
            embeddings,
            Searcher(embeddings.vectors, index, probes, arrays.get("neighbors")),
        )

    @property
    def reference(self) -> Reference:
        return Reference(self.manifest.name, self.manifest.version)

    def warm(self) -> None:
        """Pay now for what the first queries would wait for."""
        vectors = self.embeddings.vectors
        vectors.ravel()[:: mmap.PAGESIZE // vectors.itemsize].sum()
        self.searcher.search(vectors[:1], 1)
        self.embeddings.suggest("warm", 1)


def load_vocabulary(store: Store, manifest: Manifest) -> Vocabulary:
    """Check and map a version's words, without its vectors."""
    files = {key: manifest.files[key] for key in Vocabulary.ARRAYS}
    return Vocabulary(store.arrays(Reference(manifest.name, manifest.version), files))
