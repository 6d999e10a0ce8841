"""From a checked query to its reply."""

from collections.abc import Iterator
from contextlib import contextmanager

from firth.errors import InvalidInputError
from firth.parallel import blas_threads, cores
from firth.queries.base import Query
from firth_service.reloader import Reloader
from firth_service.replies import JsonReply
from firth_service.settings import ServiceSettings
from firth_service.workers import Workers, answer_one, answer_searches


class Answerer:
    def __init__(self, settings: ServiceSettings, reloader: Reloader) -> None:
        self._settings = settings
        self._reloader = reloader
        self._searches = Workers(answer_searches, cores(), batch=64, capacity=512 * cores())

    @contextmanager
    def running(self) -> Iterator[None]:
        self._searches.start()
        with blas_threads(1):
            yield
        self._searches.stop()

    async def answer(self, query: Query) -> JsonReply:
        for name, size in query.sizes().items():
            if size > (limit := getattr(self._settings, name)):
                what = ServiceSettings.model_fields[name].description
                raise InvalidInputError(
                    f"This request asks for {size:,}, but the {what} is {limit:,} here "
                    f"(FIRTH_{name.upper()})."
                )
        context = self._reloader.catalog.context(query.model or self._settings.default_model)
        if query.effort == "lookup":
            return answer_one(context, query)
        return await self._searches.submit(context, query)
