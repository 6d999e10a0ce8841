"""Vectors of whole texts, in the shape of OpenAI's embeddings API."""

from base64 import b64encode
from collections import Counter
from functools import cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from firth.errors import InvalidInputError, quoted
from firth.queries.base import Answer, Context, Query, Reply, example
from firth.queries.searching import direction


class TextVector(TypedDict):
    object: Literal["embedding"]
    index: int
    embedding: list[float] | str


class Usage(TypedDict):
    prompt_tokens: int
    total_tokens: int


class EmbeddingsReply(Reply):
    object: Literal["list"]
    data: list[TextVector]
    usage: Usage


class EmbeddingsQuery(Query):
    """Each text's vector: the normalised mean of its known words, at their former length.

    The request and the reply are OpenAI's, so its clients work. Here `model` in the reply is
    `name@version`, and `usage` counts the known words.
    """

    route, reply = ("POST", "/v1/embeddings"), EmbeddingsReply
    model_config = example(input=["the cat and the dog"])

    input: str | Annotated[list[str], Field(min_length=1, fail_fast=True)]
    encoding_format: Literal["float", "base64"] = "float"
    dimensions: int | None = Field(None, description="if given, it must be the model's")
    user: str | None = Field(None, description="accepted for OpenAI's clients, and not used")

    @property
    def texts(self) -> list[str]:
        return [self.input] if isinstance(self.input, str) else self.input

    def sizes(self) -> dict[str, int]:
        return {"max_batch": len(self.texts)}

    def answer(self, context: Context) -> Answer:
        embeddings = context.embeddings
        if self.dimensions not in (None, embeddings.dim):
            raise InvalidInputError(
                f"This model has {embeddings.dim} dimensions, and no other size."
            )
        find = cache(embeddings.find)
        data, used = [], 0
        for index, text in enumerate(self.texts):
            counts = Counter(embeddings.ids_in(text, find))
            ids = list(counts)
            if not ids:
                raise InvalidInputError(
                    f"Text {index} has no word that the model knows: {quoted(text)}.", index=index
                )
            times = np.array([counts[word_id] for word_id in ids])
            vector = direction(embeddings.vectors[ids], embeddings.norms[ids] * times)
            used += int(times.sum())
            encoded = vector if self.encoding_format == "float" else b64encode(vector.data).decode()
            data.append({"object": "embedding", "index": index, "embedding": encoded})
        usage = {"prompt_tokens": used, "total_tokens": used}
        return context.reply(
            object="list", data=data, usage=usage, model=str(context.snapshot.reference)
        )
