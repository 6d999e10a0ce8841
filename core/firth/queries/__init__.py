"""Each query, written once: its fields, its route and its answer.

HTTP, the command line and the Python API only build these and pass the replies on.
"""

from firth.queries.base import Query
from firth.queries.batches import NeighborsBatchQuery, VectorBatchQuery
from firth.queries.combinations import CombinationQuery
from firth.queries.comparisons import MatrixQuery, OddOneOutQuery, RankQuery, SetSimilarityQuery
from firth.queries.directions import AxisQuery, ProjectionQuery, WeatQuery
from firth.queries.explanations import ExplanationQuery
from firth.queries.lookups import SimilarityQuery, VectorQuery
from firth.queries.neighbors import AnalogyQuery, NeighborsQuery
from firth.queries.spellings import CompletionQuery, SuggestionQuery
from firth.queries.texts import EmbeddingsQuery

__all__ = [
    "QUERIES",
    "AnalogyQuery",
    "AxisQuery",
    "CombinationQuery",
    "CompletionQuery",
    "EmbeddingsQuery",
    "ExplanationQuery",
    "MatrixQuery",
    "NeighborsBatchQuery",
    "NeighborsQuery",
    "OddOneOutQuery",
    "ProjectionQuery",
    "RankQuery",
    "SetSimilarityQuery",
    "SimilarityQuery",
    "SuggestionQuery",
    "VectorBatchQuery",
    "VectorQuery",
    "WeatQuery",
]

QUERIES: tuple[type[Query], ...] = (
    VectorQuery,
    SimilarityQuery,
    ExplanationQuery,
    NeighborsQuery,
    AnalogyQuery,
    CombinationQuery,
    NeighborsBatchQuery,
    VectorBatchQuery,
    MatrixQuery,
    SetSimilarityQuery,
    OddOneOutQuery,
    RankQuery,
    AxisQuery,
    WeatQuery,
    ProjectionQuery,
    CompletionQuery,
    SuggestionQuery,
    EmbeddingsQuery,
)
