"""Checks that keep a bad model from going into service."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from firth.comparing import neighbor_overlap, shared_ids
from firth.embeddings import Embeddings
from firth.errors import StoreError, UnknownModelError
from firth.evaluation import evaluate
from firth.judgements import read_analogies, read_pairs
from firth.settings import Settings
from firth.snapshot import Snapshot, load_vocabulary
from firth.store.names import Reference
from firth.store.store import Store


class Gates(Settings):
    analogies: Path | None = Field(None, description="score the model on this analogy file")
    min_analogies: float | None = Field(None, ge=0, le=1, description="least accuracy on it")
    pairs: Path | None = Field(None, description="score the model on this word-pair file")
    min_pairs: float | None = Field(
        None, ge=-1, le=1, description="least Spearman correlation on it"
    )
    min_overlap: float | None = Field(
        None, ge=0, le=1, description="least overlap of neighbours with the current version"
    )

    @model_validator(mode="after")
    def _has_its_files(self) -> Self:
        for name in ("analogies", "pairs"):
            if getattr(self, f"min_{name}") is not None and getattr(self, name) is None:
                raise ValueError(f"--min-{name} needs a file, as --{name} FILE")
        return self

    def check_files(self) -> None:
        """Fail before the long work, if it could not be judged."""
        if self.analogies:
            read_analogies(self.analogies, "utf-8")
        if self.pairs:
            read_pairs(self.pairs, "utf-8")

    def measure(self, new: Embeddings, store: Store, name: str) -> dict[str, float | None]:
        """Return the figures that were asked for. A first version has no overlap to measure."""
        figures: dict[str, float | None] = {}
        for kind, path in (("analogies", self.analogies), ("pairs", self.pairs)):
            if path:
                (score,) = evaluate(new, **{kind: path})
                figures |= {kind: score.value, f"{kind}_coverage": score.covered / score.total}
        if self.min_overlap is not None:
            try:
                old = Snapshot.load(store, Reference(name)).embeddings
            except UnknownModelError:
                return figures
            except StoreError:
                return figures | {"overlap": None}
            figures["overlap"] = neighbor_overlap(old, new, shared_ids(old, new))
        return figures

    def objection(self, figures: dict[str, float | None]) -> str | None:
        for kind in ("analogies", "pairs", "overlap"):
            least = getattr(self, f"min_{kind}")
            if least is None or kind not in figures:
                continue
            if (figure := figures[kind]) is None:
                return f"nothing could be measured for --min-{kind}"
            if figure < least:
                return f"it scores {figure:.3f}, and --min-{kind} is {least:g}"
        return None


def probable_mistake(new: Embeddings, store: Store, name: str) -> str | None:
    """Say why replacing the current version is probably not meant, if it is."""
    advice = "(if it is another model, give it its own --name)"
    try:
        manifest = store.manifest(store.resolve(Reference(name)))
        if manifest.dim != new.dim:
            return f"it has {new.dim} dimensions, and the current one {manifest.dim} {advice}"
        old = load_vocabulary(store, manifest)
    except UnknownModelError:
        return None
    except StoreError as error:
        # A damaged version should be replaced; one that is merely out of reach should not.
        cause = error.__cause__
        if isinstance(cause, OSError) and not isinstance(cause, FileNotFoundError):
            return f"the current version could not be read ({cause.strerror})"
        return None
    lost = len(old) - old.count_shared(new.vocabulary)
    if lost > len(old) / 2:
        return f"it lacks {lost:,} of the current version's {len(old):,} words {advice}"
    return None
