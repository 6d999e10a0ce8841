"""From a model to a vector file, which appears whole or not at all."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from pydantic import Field
from xopen import xopen

from firth.embeddings import Embeddings
from firth.errors import InvalidInputError, quoted
from firth.formats import binary, matrix_words, npy, projector, safetensors, synonyms, table, text
from firth.formats.cleaning import examples
from firth.formats.outgoing import Outgoing, Writer
from firth.formats.synonyms import SynonymSettings
from firth.model import Model
from firth.progress import Progress, silent
from firth.settings import Settings
from firth.store.folder import Folder

WRITERS: dict[str, Writer] = {
    "word2vec-text": text.WORD2VEC,
    "word2vec-binary": binary.WORD2VEC,
    "glove": text.GLOVE,
    "csv": table.CSV,
    "tsv": table.TSV,
    "npy": npy.NPY,
    "safetensors": safetensors.SAFETENSORS,
    "projector": projector.PROJECTOR,
}


FORMATS = ", ".join([*WRITERS, "synonyms"])


class ExportSettings(Settings):
    format: str | None = Field(
        None, description=f"one of {FORMATS} (default: by the file's suffix)"
    )
    limit: int | None = Field(None, ge=1, description="write only the first LIMIT words")
    skip_unfit: bool = Field(False, description="leave out the words that the format cannot hold")


def export_file(
    model: Model | Embeddings,
    path: str | os.PathLike[str],
    *,
    progress: Progress = silent,
    **options: Any,
) -> list[Path]:
    """Write a model's vectors at their original length, and return the files that were made.

    The options are those of `firth export`.
    """
    of_synonyms = {key: options.pop(key) for key in SynonymSettings.model_fields if key in options}
    embeddings = model if isinstance(model, Embeddings) else model.snapshot.embeddings
    settings, path = ExportSettings.of(options), Path(path)
    if settings.format == "synonyms" and isinstance(model, Model):
        expansion = SynonymSettings.of(of_synonyms)
        if expansion.terms and expansion.terms.resolve() == path.resolve():
            raise InvalidInputError(f"{path} is the file of --terms. Write to another.")
        with _writing(path) as stack:
            synonyms.write(_created(stack, path), model, expansion, settings.limit, progress)
        return [path]
    if of_synonyms:
        raise InvalidInputError(f"{next(iter(of_synonyms))} applies only to --format synonyms.")
    name = _format(path, settings.format)
    writer = WRITERS[name]
    rows = _fitting(embeddings, name, settings, progress)
    paths = [path]
    with _writing(path) as stack:
        file = _created(stack, path)
        if writer.word_list:
            paths.append(matrix_words.beside(path, writer.word_list))
            listing = _created(stack, paths[1])
            matrix_words.write(listing, rows.words, writer.word_list)
        writer.write(file, rows)
        file.flush()  # A full disk must show before either file replaces an older one.
    progress(f"Wrote {len(rows.words):,} words × {embeddings.dim} as {name}.")
    if embeddings.subwords:
        progress("The format has no place for subwords, so unseen words get no vector from it.")
    return paths


@contextmanager
def _writing(path: Path) -> Iterator[ExitStack]:
    try:
        with ExitStack() as stack:
            yield stack
    except OSError as error:
        raise InvalidInputError(f"Cannot write {path}: {error.strerror}.") from error


def _format(path: Path, name: str | None) -> str:
    suffix = matrix_words.uncompressed(path).suffix.lower()
    found = name or next((key for key, w in WRITERS.items() if suffix in w.suffixes), None)
    if found is None or found not in WRITERS:
        cause = f"There is no format {quoted(name)}" if name else f"{path} implies no format"
        raise InvalidInputError(f"{cause}. Choose a --format: {FORMATS}.")
    return found


def _fitting(
    embeddings: Embeddings, name: str, settings: ExportSettings, progress: Progress
) -> Outgoing:
    words = list(embeddings.vocabulary)[: settings.limit]
    pattern = WRITERS[name].unfit
    unfit = [*filter(re.compile(pattern).search, words)] if pattern else []
    if unfit:
        finding = f"{len(unfit):,} word(s) that {name} cannot hold: {examples(unfit)}"
        if not settings.skip_unfit or len(unfit) == len(words):
            raise InvalidInputError(
                f"The model has {finding}. Choose csv, npy or safetensors, which hold any word, "
                "or leave these out with --skip-unfit."
            )
        progress(f"Left out {finding}")
    left_out = set(unfit)
    ids = [row for row, word in enumerate(words) if word not in left_out]
    return Outgoing(embeddings, [words[row] for row in ids], np.array(ids), progress)


def _created(stack: ExitStack, path: Path) -> BinaryIO:
    if path == Path("-") or (path.exists() and not path.is_file()):
        raise InvalidInputError(f"Cannot write {path}: it is not a file. Name a file to write.")
    target = Path(os.path.realpath(path))
    file = stack.enter_context(Folder(target.parent).create(target.name))
    if path == matrix_words.uncompressed(path):
        return file
    compression = path.suffix.lower()[1:]
    return stack.enter_context(xopen(file, "wb", threads=0, format=compression))
