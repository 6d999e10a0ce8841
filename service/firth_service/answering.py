"""From a checked query to its reply."""

from collections.abc import Iterator
from contextlib import contextmanager

from firth.errors import InvalidInputError
from firth.parallel import blas_threads, cores
from firth.queries.base import Query
from firth.queries.searching import SearchQuery
from firth_service.catalog import Catalog
from firth_service.replies import JsonReply
from firth_service.settings import ServiceSettings
from firth_service.workers import Workers, answer_each, answer_one, answer_searches


class Answerer:
    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        self._searches = Workers(
            answer_searches, cores(), batch=64, capacity=settings.max_waiting * cores()
        )
        # Its own threads, so that a large batch holds up no single search.
        self._bulk = Workers(
            answer_each, cores(), batch=1, capacity=max(settings.max_waiting // 8, 1)
        )

    @contextmanager
    def running(self) -> Iterator[None]:
        self._searches.start()
        self._bulk.start()
        with blas_threads(1):
            yield
        self._searches.stop()
        self._bulk.stop()

    def has_no_room_for(self, kind: type[Query]) -> bool:
        """Tell before a request is parsed: under overload, refusals must leave time for answers."""
        return self._searches.full and issubclass(kind, SearchQuery)

    async def answer(self, catalog: Catalog, query: Query) -> JsonReply:
        for name, size in query.sizes().items():
            if size > (limit := getattr(self._settings, name)):
                what = ServiceSettings.model_fields[name].description
                raise InvalidInputError(
                    f"This request asks for {size:,}, but the {what} is {limit:,} here "
                    f"(FIRTH_{name.upper()})."
                )
        context = await catalog.context(query.model or self._settings.default_model)
        effort = query.effort
        if effort == "lookup":
            return answer_one(context, query)
        return await (self._searches if effort == "search" else self._bulk).submit(context, query)
