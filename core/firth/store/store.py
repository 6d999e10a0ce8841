"""Read and write the versions and pointers in a store."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

from pydantic import ValidationError

from firth.arrays import Array, Arrays
from firth.errors import InvalidInputError, StoreError, UnknownModelError, quoted, unknown_model
from firth.store.array_files import map_array, write_array
from firth.store.folder import Folder
from firth.store.manifest import FileRecord, Manifest, damaged
from firth.store.names import Reference, checked_name, is_name, is_version
from firth.store.pointer import Pointer
from firth.store.storage import Storage

DEFAULT_FOLDER = "models"
STARTER_FOLDER = Path(__file__).parent.parent / "starter"
STARTER_NOTICE = f"./{DEFAULT_FOLDER} holds no model, so this is the starter model."
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)

Location: TypeAlias = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Store:
    storage: Storage
    named: bool = True
    """Whether the user chose this store. Only one that nobody chose gives way to the starter."""

    @classmethod
    def at(cls, location: Location = None) -> Self:
        """Open the store that is named here or in FIRTH_STORE, or else ./models."""
        text = os.fspath(location or os.environ.get("FIRTH_STORE", ""))
        if "://" in text:
            return cls(_bucket(text))
        return cls(Folder(Path(text or DEFAULT_FOLDER).expanduser()), named=bool(text))

    def for_reading(self) -> "Store":
        """Return this store, or the starter's in place of an empty ./models."""
        return self if self.named or self.promoted_models() else STARTER

    @contextmanager
    def failing_to(self, action: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or error
            raise StoreError(f"Cannot {action} in the store {self.storage}: {cause}.") from error

    def promoted_models(self) -> list[str]:
        """List the models that have a pointer."""
        return self._models_with(self._has_pointer)

    def models(self) -> list[str]:
        """List the models that have a version, promoted or not."""
        return self._models_with(self.versions)

    def check_known(self, name: str) -> list[str]:
        """Return a model's versions, and raise if it has none."""
        if not (is_name(name) and (versions := self.versions(name))):
            raise unknown_model(name, self.models())
        return versions

    def versions(self, name: str) -> list[str]:
        """List a model's versions, oldest first, with any that are still being written."""
        with self.failing_to("list the versions"):
            return sorted(filter(is_version, self.storage.folders(checked_name(name))))

    def pointer(self, name: str) -> Pointer:
        """Read a model's pointer. That of an unknown model is empty."""
        return self.find_pointer(name) or Pointer(promoted=[])

    def find_pointer(self, name: str) -> Pointer | None:
        content = self.read(f"{checked_name(name)}/current")
        pointer = _parsed(content)
        if pointer is None and (content is not None or self.read(f"{name}/current.backup")):
            raise damaged(name, "its file `current` cannot be read")
        return pointer

    def backup_pointer(self, name: str) -> Pointer:
        """Read the copy of the pointer that is kept against damage to it."""
        return _parsed(self.read(f"{name}/current.backup")) or Pointer(promoted=[])

    def change_pointer(self, name: str, change: Callable[[Pointer], Pointer]) -> Pointer:
        """Move the pointer atomically. A damaged one is mended from its copy."""
        changed = Pointer(promoted=[])

        def rewrite(content: bytes | None) -> bytes:
            nonlocal changed
            changed = change(_parsed(content) or self.backup_pointer(name))
            return changed.model_dump_json(indent=2).encode()

        current = f"{checked_name(name)}/current"
        with self.failing_to("move the pointer"):
            try:
                self.storage.update(current, rewrite)
            except OSError as error:
                if error.errno not in _NO_ROOM or not _parsed(self.read(current)):
                    raise
                # Rolling back and pruning must work on a full disk, so the copy lends its room.
                self.storage.remove(f"{current}.backup")
                self.storage.update(current, rewrite)
        # The pointer has moved by now, so a failure here must not be reported as if it had not.
        with suppress(OSError, StoreError):
            self.storage.update(f"{current}.backup", lambda old: self.read(current) or old or b"")
        return changed

    def resolve(self, reference: Reference) -> Reference:
        """Return the name and the version that a reference stands for."""
        name, tag = reference
        versions = self.check_known(name)
        pinned = tag is not None and is_version(tag)
        version = (
            tag if pinned else self.pointer(name).targets.get("current" if tag is None else tag)
        )
        if version not in versions:
            if not pinned and version is not None:
                raise damaged(Reference(name, version), "its folder is missing")
            lack = "no current version" if tag is None else f"no version or alias {quoted(tag)}"
            raise UnknownModelError(f"The model {name} has {lack}. Its newest is {versions[-1]}.")
        return Reference(name, version)

    def manifest(self, reference: Reference) -> Manifest:
        content = self.read(f"{reference.name}/{reference.tag}/manifest.json")
        if content is None:
            raise damaged(reference, "it has no manifest")
        manifest = Manifest.from_json(content, reference)
        # A model's folder may be copied or renamed, and is then known by its new name.
        return manifest.model_copy(update={"name": reference.name, "version": reference.tag})

    def arrays(
        self, reference: Reference, files: dict[str, FileRecord], copy_to: Path | None = None
    ) -> dict[str, Array]:
        """Check a version's files against their records, and map them."""
        arrays = {}
        for key, record in files.items():
            path = f"{reference.name}/{reference.tag}/{checked_name(key)}.npy"
            with self.failing_to(f"load {path}"), self.storage.open(path) as file:
                array = map_array(file, record, copy_to)
            if array is None:
                raise damaged(reference, f"{key}.npy does not match its checksum")
            arrays[key] = array
        return arrays

    def write_arrays(self, reference: Reference, arrays: Arrays) -> dict[str, FileRecord]:
        records = {}
        for key, array in arrays.items():
            path = f"{reference.name}/{reference.tag}/{key}.npy"
            with self.failing_to(f"write {path}"), self.storage.create(path) as file:
                records[key] = write_array(file, array)
        return records

    def read(self, path: str) -> bytes | None:
        with self.failing_to(f"read {path}"):
            try:
                with self.storage.open(path) as file:
                    return file.read()
            except FileNotFoundError:
                return None

    def write(self, path: str, content: bytes) -> None:
        with self.failing_to(f"write {path}"), self.storage.create(path) as file:
            file.write(content)

    def remove(self, path: str) -> None:
        with self.failing_to(f"delete {path}"):
            self.storage.remove(path)

    def _models_with(self, feature: Callable[[str], object]) -> list[str]:
        with self.failing_to("list the models"):
            return sorted(filter(feature, filter(is_name, self.storage.folders(""))))

    def _has_pointer(self, name: str) -> bool:
        try:
            return not {"current", "current.backup"}.isdisjoint(self.storage.stamps(name))
        except PermissionError:
            return False  # Somebody else's folder on a shared volume.


def _bucket(url: str) -> Storage:
    if not url.startswith("s3://"):
        raise InvalidInputError("A store is a folder, or s3://BUCKET/PREFIX.")
    try:
        from firth.store.bucket import Bucket
    except ModuleNotFoundError:
        raise InvalidInputError("An S3 store needs the extra: pip install '.[s3]'") from None
    return Bucket(url)


def _parsed(content: bytes | None) -> Pointer | None:
    try:
        return Pointer.model_validate_json(content or b"")
    except ValidationError:
        return None


STARTER = Store(Folder(STARTER_FOLDER))
