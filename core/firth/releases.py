"""Choose which version of a model is served."""

import shlex

from firth.store.names import Reference
from firth.store.store import Store


def promote_version(store: Store, reference: Reference) -> None:
    """Make a version current. The caller knows that it is whole."""
    store.change_pointer(reference.name, lambda pointer: pointer.promoting(str(reference.tag)))


def promote(store: Store, reference: Reference) -> Reference:
    """Check that a stored version is whole, and make it current."""
    reference = store.resolve(reference)
    store.arrays(reference, store.manifest(reference).files)
    promote_version(store, reference)
    return reference


def promotion_command(store: Store, reference: Reference) -> str:
    where = ["--store", str(store.storage)] if store.named else []
    return shlex.join(["firth", "promote", str(reference), *where])
