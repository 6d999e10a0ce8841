"""Choose which versions of a model are served, and which are kept."""

import shlex
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import Field

from firth.errors import InvalidInputError, StoreError, quoted
from firth.settings import Settings
from firth.store.names import Reference, checked_name, is_version, version_time
from firth.store.pointer import Pointer
from firth.store.store import Store

LONGEST_PUBLISHING = timedelta(days=1)


class Retention(Settings):
    """What pruning keeps, besides whatever a pointer names."""

    keep: int = Field(5, ge=1, description="keep this many of the last promotions")
    min_age: float = Field(72, ge=0, le=1e6, description="keep all that is younger, in hours")


def promote_version(store: Store, reference: Reference, alias: str | None = None) -> None:
    """Point `current`, or an alias, at a version. The caller knows that it is whole."""
    version = str(reference.tag)
    store.change_pointer(reference.name, lambda pointer: pointer.promoting(version, alias))


def promote(store: Store, reference: Reference, alias: str | None = None) -> Reference:
    """Check that a stored version is whole, and point `current`, or an alias, at it."""
    if reference.tag is None and alias is None:
        raise InvalidInputError(
            f"Say which version, as {reference}@VERSION; `firth models` lists them."
        )
    if alias is not None and is_version(checked_name(alias)):
        raise InvalidInputError(
            f"The alias {quoted(alias)} would read as a version. Choose a word."
        )
    reference = _verified(store, reference)
    promote_version(store, reference, None if alias == "current" else alias)
    return reference


def promotion_command(store: Store, reference: Reference) -> str:
    where = ["--store", str(store.storage)] if store.named else []
    return shlex.join(["firth", "promote", str(reference), *where])


def rollback(store: Store, name: str) -> Reference:
    """Go back to the version that was promoted before the current one."""
    store.check_known(name)
    promoted = store.pointer(name).promoted
    if len(promoted) < 2:
        raise InvalidInputError(
            f"{name} has no earlier promotion to go back to; see `firth models`."
        )
    earlier = _verified(store, Reference(name, promoted[1]))

    def step_back(pointer: Pointer) -> Pointer:
        if pointer.promoted[:2] != promoted[:2]:
            raise InvalidInputError(f"{name} changed meanwhile. See `firth models`, and try again.")
        return pointer.model_copy(update={"promoted": pointer.promoted[1:]})

    store.change_pointer(name, step_back)
    return earlier


def delete(store: Store, reference: Reference) -> list[Reference]:
    """Delete a whole model, a version that no pointer names, or an alias but not its version."""
    name, tag = reference
    if tag is None:
        store.check_known(name)
        finished = {v for v in store.versions(name) if not _being_published(store, name, v)}
        return _delete_versions(
            store, name, lambda pointer: finished | {*pointer.promoted, *pointer.aliases.values()}
        )
    store.resolve(reference)

    def drop_alias(pointer: Pointer) -> Pointer:
        aliases = {alias: version for alias, version in pointer.aliases.items() if alias != tag}
        return pointer.model_copy(update={"aliases": aliases})

    def if_unused(pointer: Pointer) -> set[str]:
        for label, version in pointer.targets.items():
            if version == tag:
                raise InvalidInputError(f"{reference} is in use as {label}. Promote another first.")
        return {tag}

    if is_version(tag):
        _sound_pointer(store, name)
        return _delete_versions(store, name, if_unused)
    store.change_pointer(name, drop_alias)
    return [reference]


def prune(
    store: Store, name: str, retention: Retention, *, dry_run: bool = False
) -> list[Reference]:
    """Delete the versions that nothing needs any more, and return them."""
    store.check_known(name)
    young = datetime.now(UTC) - timedelta(hours=retention.min_age)
    versions = store.versions(name)
    old = {v for v in versions if version_time(v) < young and not _being_published(store, name, v)}

    def unneeded(pointer: Pointer) -> set[str]:
        return old - {*pointer.promoted[: retention.keep], *pointer.aliases.values()}

    doomed = unneeded(_sound_pointer(store, name))
    if dry_run or not doomed:
        return [Reference(name, version) for version in sorted(doomed)]
    return _delete_versions(store, name, unneeded)


def history(store: Store, name: str) -> list[dict[str, Any]]:
    """Describe each version of a model, oldest first, with the pointers that name it."""
    store.check_known(name)
    try:
        pointer = store.pointer(name)
    except StoreError:
        pointer = store.backup_pointer(name)
    described = []
    for version in store.versions(name):
        try:
            entry = store.manifest(Reference(name, version)).description()
        except StoreError as error:
            entry = {"name": name, "version": version, "error": str(error)}
        labels = [label for label, target in pointer.targets.items() if target == version]
        described.append({**entry, "pointers": labels, "promoted": version in pointer.promoted})
    return described


def _verified(store: Store, reference: Reference) -> Reference:
    reference = store.resolve(reference)
    for key, record in store.manifest(reference).files.items():
        store.arrays(reference, {key: record})
    return reference


def _sound_pointer(store: Store, name: str) -> Pointer:
    """Raise unless the pointer can be trusted to say which versions are in use."""
    pointer = store.pointer(name)
    if pointer.current:
        store.resolve(Reference(name))
    return pointer


def _being_published(store: Store, name: str, version: str) -> bool:
    recent = datetime.now(UTC) - version_time(version) < LONGEST_PUBLISHING
    return recent and store.read(f"{name}/{version}/manifest.json") is None


def _delete_versions(
    store: Store, name: str, choose: Callable[[Pointer], set[str]]
) -> list[Reference]:
    """Choose while the pointer is held, so that no promotion slips in between."""
    doomed: list[str] = []

    def mark(pointer: Pointer) -> Pointer:
        doomed[:] = sorted(choose(pointer))
        return pointer.deleting(doomed)

    store.change_pointer(name, mark)
    for version in doomed:
        store.remove(f"{name}/{version}")
    return [Reference(name, version) for version in doomed]
