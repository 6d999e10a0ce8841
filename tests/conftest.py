import os

import pytest
from hypothesis import settings

import firth
from tests.samples import random_vectors, topical_sentences
from tests.serving import Server

# Ray reads these as it is imported: it keeps to loopback, and sends no reports.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Run each test in an empty folder, with no FIRTH_* variables."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("FIRTH_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def publish(store):
    """Publish random vectors for the words w0, w1 and so on."""

    def publish(seed=0, words=50, dim=8, **release):
        return firth.publish(*random_vectors(words, dim, seed), **{"store": store, **release})

    return publish


@pytest.fixture
def serve():
    """Start real servers, which end with the test."""
    servers = []

    def serve(*arguments, **options):
        servers.append(Server(*arguments, **options))
        return servers[-1]

    yield serve
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def starter_server(tmp_path_factory):
    server = Server(cwd=tmp_path_factory.mktemp("empty"))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def topics(tmp_path_factory):
    """A corpus file in which the words of each topic keep each other's company."""
    path = tmp_path_factory.mktemp("corpus") / "topics.txt"
    path.write_text("".join(" ".join(words) + "\n" for words in topical_sentences()))
    return path
