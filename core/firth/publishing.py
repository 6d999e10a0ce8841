"""Put embeddings into the store as a new version, and make it current."""

from contextlib import suppress
from datetime import UTC, datetime

from pydantic import Field, field_validator

from firth.embeddings import Embeddings
from firth.errors import NotPromotedError, StoreError, UnknownModelError
from firth.memory import release_freed_memory
from firth.parallel import cores
from firth.progress import Progress, Step, silent
from firth.releases import promote_version, promotion_command
from firth.search.tuning import tune
from firth.settings import Settings
from firth.store.manifest import Manifest, Provenance
from firth.store.names import DEFAULT_NAME, Reference, checked_name, new_version
from firth.store.store import Store
from firth.vocabulary import Vocabulary


class Release(Settings):
    """Under what name a model is published, and whether it goes into service."""

    name: str = Field(DEFAULT_NAME, description="the model's name in the store")
    promote: bool = Field(True, description="make the new version current")

    _checked = field_validator("name")(checked_name)


def check_store(store: Store) -> None:
    """Fail before the long work, if its result could not be stored."""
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
    objection = _objection(embeddings, store, release.name) if release.promote else None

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
        raise NotPromotedError(
            f"{reference} is stored, but is not current: {objection}. If it is another model, "
            f"give it its own --name. To serve it anyway: {promotion_command(store, reference)}",
            reference=str(reference),
        )
    if release.promote:
        promote_version(store, reference)
    return reference


def _objection(new: Embeddings, store: Store, name: str) -> str | None:
    """Say why replacing the current version is probably a mistake, if it is."""
    try:
        current = store.resolve(Reference(name))
        manifest = store.manifest(current)
        if manifest.dim != new.dim:
            return f"it has {new.dim} dimensions, and the current version has {manifest.dim}"
        old = Vocabulary(store.arrays(current, {k: manifest.files[k] for k in Vocabulary.ARRAYS}))
    except UnknownModelError:
        return None
    except StoreError as error:
        # A damaged version should be replaced; one that is merely out of reach should not.
        if isinstance(error.__cause__, OSError) and not isinstance(
            error.__cause__, FileNotFoundError
        ):
            return f"the current version could not be read ({error.__cause__.strerror})"
        return None
    lost = len(old) - old.count_shared(new.vocabulary)
    if lost > len(old) / 2:
        return f"it lacks {lost:,} of the current version's {len(old):,} words"
    return None
