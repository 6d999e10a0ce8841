"""Each word's neighbours as synonyms, in the Solr format that Elasticsearch and OpenSearch read."""

import re
from pathlib import Path
from typing import BinaryIO

from pydantic import Field

from firth.arrays import slices
from firth.errors import FirthError, InvalidInputError
from firth.model import Model
from firth.progress import Progress, Step
from firth.queries.filters import Bounds
from firth.word_files import read_words

_SPECIAL = re.compile(r"[\\,=]|^#")
# A line break would end the rule, and an analyser fails on a term of which it keeps nothing.
_WRITABLE = re.compile(r"(?=.*[^\W_])[^\x00-\x20]([^\x00-\x1f]*[^\x00-\x20])?")


class SynonymSettings(Bounds):
    k: int = Field(10, ge=1, le=1000, description="synonyms for each term")
    terms: Path | None = Field(None, description="file of the terms to expand (default: all words)")


def write(
    file: BinaryIO, model: Model, settings: SynonymSettings, limit: int | None, progress: Progress
) -> None:
    """Write `term => term, synonym, ...`. A rule runs one way, as being a neighbour does."""
    listed = read_words(settings.terms, progress) if settings.terms else model.words
    terms = [*dict.fromkeys(listed)][:limit]
    bounds = {name: getattr(settings, name) for name in Bounds.model_fields}
    as_text = model.snapshot.embeddings.rules.as_text
    written = 0
    for part in slices(len(terms), 10_000):
        results = model.neighbors_batch(terms[part], settings.k, filter=bounds)
        for term, found in zip(terms[part], results, strict=True):
            words = [term] + ([] if isinstance(found, FirthError) else [n.word for n in found])
            fit = [text for text in dict.fromkeys(map(as_text, words)) if _WRITABLE.fullmatch(text)]
            if len(fit) > 1 and fit[0] == as_text(term):
                escaped = [_SPECIAL.sub(r"\\\g<0>", text) for text in fit]
                file.write(f"{escaped[0]} => {', '.join(escaped)}\n".encode())
                written += 1
        progress(Step("Expanding", part.stop, len(terms), words=part.stop))
    if not written:
        raise InvalidInputError("No term has a synonym. Check --terms, --list and --min-score.")
    progress(
        f"Wrote synonyms for {written:,} of {len(terms):,} terms. Any others are unknown, have no "
        "neighbour that passes, or have no letter or digit."
    )
