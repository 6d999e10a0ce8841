"""Each query, written once: its fields, its route and its answer.

HTTP, the command line and the Python API only build these and pass the replies on.
"""

from firth.queries.base import Query
from firth.queries.lookups import SimilarityQuery, VectorQuery
from firth.queries.neighbors import AnalogyQuery, NeighborsQuery

QUERIES: tuple[type[Query], ...] = (VectorQuery, SimilarityQuery, NeighborsQuery, AnalogyQuery)
