"""What only a folder can do to the service: be the default store, and vanish without an error."""

import shutil
from contextlib import ExitStack
from itertools import count

import firth
from firth.store.folder import Folder
from firth_service.metrics import Metrics
from firth_service.reloader import Reloader
from firth_service.settings import ServiceSettings
from tests.places import FolderPlace
from tests.serving import eventually


def test_a_first_model_of_ones_own_replaces_the_starter(serve, publish):
    server = serve()
    assert server.version() == firth.load().version
    assert "starter model" in server.log
    own = publish(store=None).version
    eventually(lambda: server.version() == own)
    shutil.rmtree("models")
    eventually(server.failing)
    assert server.version() == own


def test_a_store_that_vanishes_at_any_point_of_a_round_unloads_nothing(publish, store, monkeypatch):
    publish()
    firth.set_list("few", ["w1"], store)
    reloader = Reloader(ServiceSettings(store=str(store)), Metrics())
    reloader.check()
    before, countdown, outage = reloader.catalog, [], ExitStack()

    def counted(method):
        def call(*arguments):
            if countdown and countdown.pop():
                outage.enter_context(FolderPlace(store).away())
            return method(*arguments)

        return call

    for name in ("folders", "stamps", "open"):
        monkeypatch.setattr(Folder, name, counted(getattr(Folder, name)))
    for calls in count():
        countdown[:] = [True] + [False] * calls
        with outage:
            reloader.check()
        assert (reloader.catalog.served, reloader.catalog.lists) == (before.served, before.lists)
        if countdown:
            break
    assert calls > 3


def test_a_model_of_another_name_ends_the_starters_service_too(serve, publish):
    server = serve()
    publish(store=None, name="mine")
    eventually(lambda: server.version() is None)
    assert server.get("/v1/vector", word="cat").json()["models"] == ["mine"]
