"""Each training setting, declared once. The CLI and the manifest take them from here."""

from typing import Any, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from firth.files import Encoding
from firth.parallel import cores
from firth.settings import Settings
from firth.text import TextRules, Tokenizer

Method: TypeAlias = Literal["skipgram", "cbow", "glove", "ppmi-svd", "counts"]

_PREDICTING = ("skipgram", "cbow")
_ITERATING = (*_PREDICTING, "glove")
_COUNTING = ("glove", "ppmi-svd", "counts")

# The settings that only some methods have.
_METHODS_OF = {
    **dict.fromkeys(
        ("negative", "noise_exponent", "whole_line", "subwords", "from_", "ray"), _PREDICTING
    ),
    **dict.fromkeys(("epochs", "learning_rate"), _ITERATING),
    "memory": _COUNTING,
    "x_max": ("glove",),
    "weighting": ("counts",),
}
# The settings that mean something only beside another, or only without it.
_NEEDS = {
    "min_n": "subwords",
    "max_n": "subwords",
    "phrase_threshold": "phrases",
    "ray_workers": "ray",
}
_EXCLUDES = {"window": "whole_line", "phrases": "ray"}


class TrainingSettings(Settings):
    """A setting that is left as None is chosen by the method, which may look at the corpus."""

    method: Method = Field("skipgram", description="how to learn the vectors")
    dim: int = Field(100, ge=1, le=2048, description="numbers in each vector")
    window: int | None = Field(
        None,
        ge=1,
        le=1000,
        description="furthest context word, on either side (default: by method)",
    )
    whole_line: bool = Field(False, description="take all of a line as the window, as for baskets")
    negative: int = Field(5, ge=1, le=100, description="noise words drawn for each window")
    noise_exponent: float = Field(
        0.75, ge=-2, le=2, description="draw noise words by their count to this power"
    )
    epochs: int | None = Field(
        None, ge=1, le=100_000, description="passes (default: by method and corpus size)"
    )
    min_count: int = Field(5, ge=1, description="leave out words that occur fewer times")
    sample: float | None = Field(
        None,
        ge=0,
        le=1,
        description="thin out words above this frequency; 0 keeps all (default: 1e-4, or more)",
    )
    learning_rate: float | None = Field(
        None, gt=0, description="first step size (default: by method)"
    )
    subwords: bool = Field(False, description="learn character n-grams too, for unseen words")
    min_n: int = Field(3, ge=1, le=16, description="shortest n-gram")
    max_n: int = Field(6, ge=1, le=16, description="longest n-gram")
    phrases: bool = Field(False, description="learn words that belong together, as new_york")
    phrase_threshold: float = Field(0.5, gt=0, lt=1, description="least normalised PMI of a phrase")
    from_: str | None = Field(None, description="go on from this model in the store")
    x_max: float = Field(10, gt=0, description="count above which GloVe weighs all pairs alike")
    weighting: Literal["ppmi", "raw"] = Field("ppmi", description="what a table of counts holds")
    memory: int = Field(1024, ge=16, description="megabytes for counting pairs")
    ray: str | None = Field(
        None,
        min_length=1,
        description="train on the Ray cluster at HOST:PORT; `local` starts one here",
    )
    ray_workers: int | None = Field(
        None, ge=1, le=1024, description="workers on the cluster (default: one for each node)"
    )
    threads: int | None = Field(
        None, ge=1, le=1024, description="threads to use (default: one for each usable core)"
    )
    seed: int = Field(1, ge=0, lt=2**63, description="with one thread, a seed fixes the model")
    tokenizer: Tokenizer = Field(
        "words", description="runs of letters and digits, or tokens as they stand between spaces"
    )
    keep_case: bool = Field(False, description="do not put words in lower case")
    encoding: Encoding = Field("utf-8", description="the files' text encoding")

    @model_validator(mode="after")
    def _all_apply(self) -> Self:
        for name in sorted(self.model_fields_set):
            given = getattr(self, name) is not None and getattr(self, name) is not False
            if given and (reason := self._why_not(name)):
                raise ValueError(f"{flag(name)} {reason}")
        if self.min_n > self.max_n:
            raise ValueError("--min-n is above --max-n")
        return self

    def _why_not(self, name: str) -> str | None:
        if self.method not in (methods := _METHODS_OF.get(name, (self.method,))):
            return f"does not apply to {self.method}, but only to {', '.join(methods)}"
        if name in _NEEDS and not getattr(self, _NEEDS[name]):
            return f"applies only with {flag(_NEEDS[name])}"
        if name in _EXCLUDES and getattr(self, _EXCLUDES[name]):
            return f"does not apply with {flag(_EXCLUDES[name])}"
        return None

    @property
    def rules(self) -> TextRules:
        return TextRules(tokenizer=self.tokenizer, keep_case=self.keep_case, phrases=self.phrases)

    @property
    def thread_count(self) -> int:
        return self.threads or cores()

    def with_defaults(self, **defaults: Any) -> Self:
        """Fill in those of these settings that were left as None."""
        return self.model_copy(
            update={k: v for k, v in defaults.items() if getattr(self, k) is None}
        )

    def record(self) -> dict[str, Any]:
        """Return the settings that had a bearing on the model, for its manifest."""
        values = self.with_defaults(threads=cores()).model_dump(exclude_none=True, exclude={"ray"})
        return {name.strip("_"): v for name, v in values.items() if not self._why_not(name)}


def flag(name: str) -> str:
    return "--" + name.strip("_").replace("_", "-")
