"""Put embeddings into the store as a new version, and make it current."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Self

from pydantic import Field, field_validator

from firth.embeddings import Embeddings
from firth.errors import NotPromotedError, StoreError
from firth.gates import Gates, probable_mistake
from firth.memory import release_freed_memory
from firth.parallel import cores
from firth.progress import Progress, Step, silent
from firth.releases import promote, promote_version, promotion_command
from firth.search.tuning import tune
from firth.snapshot import Snapshot
from firth.store.manifest import Manifest, Provenance
from firth.store.names import DEFAULT_NAME, Reference, checked_name, new_version
from firth.store.store import Store


class Release(Gates):
    """Under what name a model is published, and whether it goes into service."""

    name: str = Field(DEFAULT_NAME, description="the model's name in the store")
    promote: bool = Field(True, description="make the new version current")

    _checked = field_validator("name")(checked_name)

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        """Remove this class's fields from a function's keyword arguments."""
        return cls.of({key: options.pop(key) for key in cls.model_fields if key in options})


def check_ahead(store: Store, release: Release) -> None:
    """Fail before the long work, if its result could not be judged or stored."""
    release.check_files()
    with store.failing_to("write"):
        store.storage.check_writable()


def publish_embeddings(
    embeddings: Embeddings,
    provenance: Provenance,
    store: Store,
    release: Release,
    progress: Progress = silent,
    threads: int | None = None,
) -> Reference:
    """Store a new version and, unless it looks like a mistake, promote it."""
    progress(Step("Indexing"))
    release_freed_memory()
    index, report = tune(embeddings.vectors, threads or cores()) or ({}, None)
    release_freed_memory()
    arrays = embeddings.arrays() | index
    figures = release.measure(embeddings, store, release.name)
    provenance = provenance.model_copy(update={"figures": provenance.figures | figures})
    objection = release.objection(figures)
    if release.promote and not objection:
        objection = probable_mistake(embeddings, store, release.name)

    progress(Step("Publishing"))
    now = datetime.now(UTC)
    reference = Reference(release.name, new_version(now))
    folder = f"{reference.name}/{reference.tag}"
    try:
        manifest = Manifest(
            **dict(provenance),
            name=release.name,
            version=str(reference.tag),
            created=now,
            words=len(embeddings.vocabulary),
            dim=embeddings.dim,
            text=embeddings.rules,
            index=report,
            subwords=embeddings.subwords.ngrams if embeddings.subwords else None,
            dimensions=embeddings.dimensions,
            files=store.write_arrays(reference, arrays),
            training_files=store.write_arrays(reference, embeddings.training),
        )
        store.write(f"{folder}/manifest.json", manifest.to_json())
    except BaseException:
        with suppress(StoreError):
            store.remove(folder)
        raise
    if objection:
        raise _held_back(store, reference, objection)
    if release.promote:
        promote_version(store, reference)
    return reference


def promote_if_good(
    store: Store, reference: Reference, alias: str | None, gates: Gates
) -> Reference:
    """Promote a stored version, if it passes the gates."""
    if gates.model_fields_set:
        snapshot = Snapshot.load(store, reference)
        if objection := gates.objection(gates.measure(snapshot.embeddings, store, reference.name)):
            raise _held_back(store, snapshot.reference, objection)
        reference = snapshot.reference
    return promote(store, reference, alias)


def _held_back(store: Store, reference: Reference, objection: str) -> NotPromotedError:
    return NotPromotedError(
        f"{reference} is stored, but not promoted: {objection}. "
        f"To serve it anyway: {promotion_command(store, reference)}",
        reference=str(reference),
    )
