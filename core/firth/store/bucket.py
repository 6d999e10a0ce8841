"""A store's files under a prefix in an S3 bucket."""

import errno
import io
import random
import secrets
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import md5
from typing import Any, BinaryIO, cast

import boto3
from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from firth.errors import InvalidInputError
from firth.store.scratch import ScratchFile

IN_PARTS_FROM = TransferConfig().multipart_threshold

_ERRNOS = {
    "NoSuchKey": errno.ENOENT,
    "PreconditionFailed": errno.EEXIST,
    "ConditionalRequestConflict": errno.EEXIST,
}


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        details = error.response.get("Error", {})
        code = details.get("Code", "")
        raise OSError(_ERRNOS.get(code, errno.EIO), f"{code} ({details.get('Message')})") from error
    except (BotoCoreError, Boto3Error) as error:
        raise OSError(errno.EIO, str(error)) from error


class _Download(io.RawIOBase):
    def __init__(self, body: Any) -> None:
        self._body = body

    def read(self, size: int = -1) -> bytes:
        with _as_os_error():
            return bytes(self._body.read(size if size >= 0 else None))

    def close(self) -> None:
        self._body.close()
        super().close()


class Bucket:
    """Credentials, region and endpoint come from the usual AWS_* variables and files."""

    def __init__(self, url: str) -> None:
        self._name, _, prefix = url.partition("://")[2].partition("/")
        if not self._name or "@" in self._name:
            raise InvalidInputError(
                "An S3 store is s3://BUCKET/PREFIX. Credentials go in the AWS_* variables."
            )
        self._prefix = "".join(f"{part}/" for part in prefix.split("/") if part)
        retries = {"mode": "standard", "total_max_attempts": 3}
        try:
            config = Config(connect_timeout=5, read_timeout=30, retries=retries)
            self._s3 = boto3.Session().client("s3", config=config)
        except (BotoCoreError, ValueError) as error:
            raise InvalidInputError(f"The AWS settings are wrong: {error}.") from error

    def __str__(self) -> str:
        return f"s3://{self._name}/{self._prefix}".removesuffix("/")

    def sizes(self) -> dict[str, int]:
        """Map each object below the prefix to its size. One at the prefix itself has no name."""
        with _as_os_error():
            whole = self._prefix.removesuffix("/")
            first = self._s3.list_objects_v2(Bucket=self._name, Prefix=whole, MaxKeys=1)
        for entry in first.get("Contents", ()):
            if entry["Key"] == whole:
                return {"": entry["Size"]}
        below = self._list("", "Contents", delimiter="")
        return {entry["Key"].removeprefix(self._prefix): entry["Size"] for entry in below}

    def read_range(self, path: str, start: int, stop: int) -> bytes:
        with _as_os_error():
            found = self._s3.get_object(**self._at(path), Range=f"bytes={start}-{stop - 1}")
            return bytes(found["Body"].read())

    def folders(self, path: str) -> list[str]:
        return [entry["Prefix"].split("/")[-2] for entry in self._list(path, "CommonPrefixes")]

    def stamps(self, path: str) -> dict[str, str]:
        files = self._list(path, "Contents")
        return {f["Key"].rpartition("/")[2]: f"{f['ETag']}-{f['LastModified']}" for f in files}

    def open(self, path: str) -> BinaryIO:
        with _as_os_error():
            return cast(BinaryIO, _Download(self._s3.get_object(**self._at(path))["Body"]))

    @contextmanager
    def create(self, path: str) -> Iterator[BinaryIO]:
        with ScratchFile() as copy:
            yield cast(BinaryIO, copy)
            size = copy.file.tell()
            copy.file.seek(0)
            if size < IN_PARTS_FROM:
                self._put(path, copy.file.read())
            else:
                with _as_os_error():
                    self._s3.upload_fileobj(copy.file, **self._at(path))

    def update(self, path: str, change: Callable[[bytes | None], bytes]) -> None:
        """Write only if the object is still as it was read, and else start again."""
        deadline, written = time.monotonic() + 60, None
        while time.monotonic() < deadline:
            try:
                with _as_os_error():
                    old = self._s3.get_object(**self._at(path))
                    content, condition = old["Body"].read(), {"IfMatch": old["ETag"]}
            except FileNotFoundError:
                content, condition = None, {"IfNoneMatch": "*"}
            # If a write's reply is lost, boto3 repeats the write, which then fails its condition.
            if written is not None and content == written:
                return
            written = change(content)
            try:
                self._put(path, written, **condition)
                return
            except (FileExistsError, FileNotFoundError):
                time.sleep(random.uniform(0, 0.1))
        raise OSError(errno.EBUSY, "other writers kept changing it")

    def remove(self, path: str) -> None:
        below = [entry["Key"] for entry in self._list(path, "Contents", delimiter="")]
        # Some servers keep real folders, and go on listing an empty one until it is deleted too.
        keys = [*(below or [self._prefix + path]), f"{self._prefix}{path}/"]
        with _as_os_error():
            for key in keys:
                self._s3.delete_object(Bucket=self._name, Key=key)

    def check_writable(self) -> None:
        probe = self._at(f".write-check-{secrets.token_hex(4)}")
        with _as_os_error():
            self._s3.list_objects_v2(Bucket=self._name, Prefix=self._prefix, MaxKeys=1)
            self._s3.put_object(**probe, Body=b"")
            self._s3.delete_object(**probe)

    def _put(self, path: str, content: bytes, **condition: str) -> None:
        # Without the MD5, SeaweedFS stores an empty object if the writer dies before the body.
        digest = b64encode(md5(content, usedforsecurity=False).digest()).decode()
        with _as_os_error():
            self._s3.put_object(**self._at(path), Body=content, ContentMD5=digest, **condition)

    def _at(self, path: str) -> dict[str, str]:
        return {"Bucket": self._name, "Key": self._prefix + path}

    def _list(self, path: str, kind: str, delimiter: str = "/") -> list[dict[str, Any]]:
        prefix = self._prefix + (f"{path}/" if path else "")
        with _as_os_error():
            pages = self._s3.get_paginator("list_objects_v2").paginate(
                Bucket=self._name, Prefix=prefix, Delimiter=delimiter
            )
            return [entry for page in pages for entry in page.get(kind, ())]
