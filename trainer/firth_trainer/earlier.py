"""Go on from a published model, and stay in its space."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from firth.arrays import Arrays, Floats, Ids, slices, unit
from firth.comparing import ANCHORS, rotation
from firth.embeddings import Embeddings
from firth.errors import InvalidInputError
from firth.snapshot import Snapshot
from firth.store.manifest import Manifest
from firth.store.names import Reference
from firth.store.store import Store
from firth_trainer.settings import TrainingSettings, flag
from firth_trainer.subwords.inventory import Inventory


@dataclass(frozen=True)
class Earlier:
    """The model to go on from. One that was imported has no counts and no context vectors."""

    manifest: Manifest
    embeddings: Embeddings
    training: Arrays

    @classmethod
    def load(cls, store: Store, model: str) -> Self:
        snapshot = Snapshot.load(store, Reference.parse(model))
        training = store.arrays(snapshot.reference, snapshot.manifest.training_files)
        return cls(snapshot.manifest, snapshot.embeddings, training)

    @cached_property
    def counts(self) -> dict[str, int]:
        """Every word, commonest first, with its count so far."""
        counts = self.training.get("counts", np.zeros(self.manifest.words, np.int64))
        return dict(zip(self.embeddings.vocabulary, counts.tolist(), strict=True))

    def continued(self, settings: TrainingSettings) -> TrainingSettings:
        """Take over the model's shape and text rules, and how it saw its contexts."""
        manifest, given = self.manifest, settings.model_dump(exclude_unset=True, exclude_none=True)
        fixed: dict[str, Any] = {"dim": manifest.dim, "subwords": manifest.subwords is not None}
        fixed |= manifest.text.model_dump()
        if manifest.subwords:
            fixed |= manifest.subwords.model_dump(exclude={"buckets"})
        for name, value in fixed.items():
            if given.get(name, value) != value:
                raise InvalidInputError(
                    f"{flag(name)} cannot change when going on: {settings.from_} has {value}."
                )
        usual = {}
        if manifest.settings.get("method") in ("skipgram", "cbow"):
            names = ["method", "negative", "noise_exponent", "min_count", "phrase_threshold"]
            names += [] if given.keys() & {"window", "whole_line"} else ["window", "whole_line"]
            usual = {name: manifest.settings[name] for name in names if name in manifest.settings}
        origin = {"from_": f"{manifest.name}@{manifest.version}"}
        return TrainingSettings.of(usual | given | fixed | origin)

    def restore(
        self,
        rows: Ids,
        own: Floats,
        contexts: Floats,
        parts: Floats,
        inventory: Inventory | None,
    ) -> None:
        """Overwrite the random start with all that the model knew. Its words are now in `rows`."""
        old = self.embeddings
        vectors = old.vectors * old.norms[:, None] + self.training.get("centre", 0)
        if inventory and old.subwords:
            _, here, there = np.intersect1d(inventory.buckets, old.subwords.ids, True, True)
            parts[here] = old.subwords.vectors[there]
            composed = inventory.compose(own, parts)
            composed[rows] = vectors
            own[:] = inventory.own_rows(composed, parts)
        else:
            own[rows] = vectors
        if "contexts" in self.training:
            contexts[rows] = self.training["contexts"]

    def align(
        self, rows: Ids, counts: Ids, vectors: Floats, contexts: Floats, *others: Floats
    ) -> None:
        """Turn the new space back onto the old one, in place. Words not met stay as they were."""
        old, met = self.embeddings, counts[rows] > 0
        anchors = np.flatnonzero(met)[:ANCHORS]
        if len(anchors) > old.dim:  # Fewer would leave the rotation undetermined.
            turn = rotation(unit(vectors[rows[anchors]]), old.vectors[anchors])
            for matrix in (vectors, contexts, *others):
                for part in slices(len(matrix), 1 << 14):
                    matrix[part] = matrix[part] @ turn
        vectors[rows[~met]] = old.vectors[~met] * old.norms[~met, None]
        if "contexts" in self.training:
            contexts[rows[~met]] = self.training["contexts"][~met]
