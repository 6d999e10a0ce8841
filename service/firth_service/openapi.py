"""The OpenAPI description, with examples that work on the model being served."""

from itertools import cycle
from typing import Any

from pydantic import BaseModel

from firth.embeddings import Embeddings

EXAMPLE_WORDS = ("cat", "dog", "king", "man", "woman", "queen", "he", "she", "car", "bus")

_MEANINGS = {
    401: "The bearer token is missing or wrong",
    403: "The route is switched off",
    404: "An unknown word (with `suggestions`), model (with `models`) or list",
    413: "The body is too large",
    422: "A bad value",
    503: "Not ready or overloaded; see Retry-After",
}


class Problem(BaseModel, extra="allow"):
    """An RFC 9457 problem document."""

    type: str
    title: str
    status: int
    detail: str


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {"application/problem+json": {"schema": Problem.model_json_schema()}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


def with_examples(schema: dict[str, Any], embeddings: Embeddings | None) -> Any:
    """Copy a description, with the model's own words in place of examples that it lacks."""
    stand_ins = {}
    if embeddings:
        lacking = [word for word in EXAMPLE_WORDS if embeddings.find(word) is None]
        others = (word for word in cycle(embeddings.vocabulary))
        stand_ins = dict(zip(lacking, others, strict=False))

    def copy(node: Any, in_example: bool) -> Any:
        if isinstance(node, list):
            return [copy(item, in_example) for item in node]
        if isinstance(node, dict):
            copied = {
                key: copy(item, in_example or key == "examples") for key, item in node.items()
            }
            if "in" in copied and "examples" in copied.get("schema", {}):
                copied["example"] = copied["schema"]["examples"][0]  # Where Swagger UI looks.
            return copied
        if in_example and isinstance(node, str):
            return " ".join(stand_ins.get(word, word) for word in node.split(" "))
        return node

    return copy(schema, False)
