"""What people run today: gensim, or FAISS's HNSW, behind FastAPI. VECTORS names gensim's file."""

import os

import faiss
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from gensim.models import KeyedVectors

vectors = KeyedVectors.load(os.environ["VECTORS"])
vectors.fill_norms()
gensim_app, hnsw_app = FastAPI(), FastAPI()
hnsw = faiss.read_index(os.environ["HNSW"]) if "HNSW" in os.environ else None
UNKNOWN = JSONResponse({"detail": "unknown word"}, 404)

# The routes are async and return their own responses, which is FastAPI's fastest on one core.


def _listed(pairs: list[tuple[str, float]]) -> JSONResponse:
    return JSONResponse({"neighbors": [{"word": word, "score": score} for word, score in pairs]})


@gensim_app.get("/v1/vector")
async def vector(word: str) -> JSONResponse:
    return JSONResponse({"word": word, "vector": vectors.get_vector(word, norm=True).tolist()})


@gensim_app.get("/v1/neighbors")
async def neighbors(word: str, k: int = 10) -> JSONResponse:
    return _listed(vectors.most_similar(word, topn=k)) if word in vectors else UNKNOWN


@gensim_app.get("/v1/analogy")
async def analogy(a: str, b: str, c: str, k: int = 10) -> JSONResponse:
    return _listed(vectors.most_similar([a, c], [b], topn=k))


@hnsw_app.get("/v1/neighbors")
async def hnsw_neighbors(word: str, k: int = 10) -> JSONResponse:
    scores, ids = hnsw.search(vectors.get_vector(word, norm=True)[None], k + 1)
    words = [vectors.index_to_key[i] for i in ids[0, 1:]]
    return _listed(list(zip(words, scores[0, 1:].tolist(), strict=True)))
