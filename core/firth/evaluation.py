"""Score embeddings on analogies and word pairs, by the rules of gensim's evaluators."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from pydantic import Field

from firth.arrays import Array, Floats, Ids, Mask, slices
from firth.embeddings import Embeddings
from firth.errors import InvalidInputError
from firth.files import Encoding
from firth.judgements import read_analogies, read_pairs
from firth.parallel import blas_threads, cores
from firth.settings import Settings

if TYPE_CHECKING:
    from firth.model import Model

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class EvaluationSettings(Settings):
    most_frequent: int = Field(300_000, ge=1, le=2**31, description="use only this many words")
    keep_case: bool = Field(False, description="tell words apart by their case")
    encoding: Encoding = Field("utf-8", description="the files' text encoding")


@dataclass(frozen=True)
class Score:
    """A figure, taken on the `covered` lines: those of `total` whose words the model has."""

    name: str
    measure: Literal["accuracy", "spearman"]
    value: float | None
    covered: int
    total: int
    sections: tuple["Score", ...] = ()


def evaluate(
    model: "Model | Embeddings", *, analogies: Paths = (), pairs: Paths = (), **options: Any
) -> list[Score]:
    """Return a score for each file, analogies first. The options are those of `firth evaluate`."""
    settings = EvaluationSettings.of(options)
    questions = [(p.name, read_analogies(p, settings.encoding)) for p in _paths(analogies)]
    ratings = [(p.name, read_pairs(p, settings.encoding)) for p in _paths(pairs)]
    if not questions and not ratings:
        raise InvalidInputError("Name a file to score on, with --analogies or --pairs.")
    judged = _Judged(
        model if isinstance(model, Embeddings) else model.snapshot.embeddings, settings
    )
    with blas_threads(cores()):
        scores = [judged.analogies(*file) for file in questions]
    return scores + [judged.pairs(*file) for file in ratings]


def _paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [*map(Path, paths)]


class _Judged:
    """The commonest words. Of those that differ only in case, the commonest stands for all."""

    def __init__(self, embeddings: Embeddings, settings: EvaluationSettings) -> None:
        self._case = str if settings.keep_case else str.upper
        self._ids: dict[str, int] = {}
        words = enumerate(islice(embeddings.vocabulary, settings.most_frequent))
        self._heads = np.array([self._ids.setdefault(self._fold(word), n) for n, word in words])
        self._vectors = embeddings.vectors[: len(self._heads)]

    def _fold(self, word: str) -> str:
        return self._case(unicodedata.normalize("NFC", word))

    def _look_up(self, lines: Sequence[Sequence[str]]) -> tuple[Ids, Mask]:
        ids = np.array([[self._ids.get(self._fold(word), -1) for word in line] for line in lines])
        covered = ids.min(axis=1) >= 0
        return ids[covered], covered

    def analogies(self, name: str, sections: dict[str, list[list[str]]]) -> Score:
        ids, covered = self._look_up([line for lines in sections.values() for line in lines])
        right = np.zeros(len(covered), bool)
        for part in slices(len(ids), 20_000):
            right[np.flatnonzero(covered)[part]] = _solved(self._vectors, self._heads, ids[part])

        def score(name: str, part: slice, within: tuple[Score, ...] = ()) -> Score:
            count = int(covered[part].sum())
            accuracy = int(right[part].sum()) / count if count else None
            return Score(name, "accuracy", accuracy, count, len(covered[part]), within)

        ends = np.cumsum([0, *map(len, sections.values())])
        return score(name, slice(None), (*map(score, sections, map(slice, ends, ends[1:])),))

    def pairs(self, name: str, pairs: list[tuple[str, str, float]]) -> Score:
        ids, covered = self._look_up([pair[:2] for pair in pairs])
        cosines = np.einsum("ij,ij->i", self._vectors[ids[:, 0]], self._vectors[ids[:, 1]])
        ours, theirs = _ranks(cosines), _ranks(np.array([pair[2] for pair in pairs])[covered])
        spread = np.sqrt((ours @ ours) * (theirs @ theirs))
        value = float(ours @ theirs / spread) if spread else None
        return Score(name, "spearman", value, len(ids), len(pairs))


def _ranks(values: Array) -> Array:
    """Return the ranks less their mean. Equal values share the mean of their ranks."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2 - len(values) / 2)[places])


def _solved(vectors: Floats, heads: Ids, questions: Ids) -> Mask:
    """Say for each question whether d is the nearest word to b - a + c, those three aside.

    A word x scores (b - a)·x + c·x. Questions share few words and pairs, so both terms are taken
    once for a block of the vocabulary. The sum of their maxima bounds the block's scores, and only
    a question whose answer lies under that bound looks into the block for a rival.
    """
    a, b, c, d = questions.T
    targets = vectors[b] - vectors[a] + vectors[c]
    to_beat = np.einsum("ij,ij->i", targets, vectors[d])
    variants = np.flatnonzero((heads != np.arange(len(heads))) & np.isin(heads, d))
    for variant in variants:
        rows = d == heads[variant]
        to_beat[rows] = np.maximum(to_beat[rows], targets[rows] @ vectors[variant])

    words, places = np.unique(questions[:, :3], return_inverse=True)
    places = places.reshape(-1, 3)
    pairs, pair_of = np.unique(places[:, :2], axis=0, return_inverse=True)
    pair_of, asked = pair_of.ravel(), vectors[words]
    solved: Mask = (d != a) & (d != b) & (d != c)
    for block in slices(len(vectors), 512):
        cosines = asked @ vectors[block].T
        offsets = cosines[pairs[:, 1]] - cosines[pairs[:, 0]]
        bound = offsets.max(axis=1)[pair_of] + cosines.max(axis=1)[places[:, 2]]
        unsure = np.flatnonzero(solved & (bound > to_beat))
        scores = offsets[pair_of[unsure]] + cosines[places[unsure, 2]]
        beaten = scores.max(axis=1) > to_beat[unsure]
        unsure = unsure[beaten]
        rows, columns = np.nonzero(scores[beaten] > to_beat[unsure, None])
        is_rival = (questions[unsure[rows]] != heads[block][columns, None]).all(axis=1)
        solved[unsure[rows[is_rival]]] = False
    return solved
