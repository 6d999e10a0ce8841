"""The service as real clients see it."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openai
import pytest

import firth
from firth.api import Queries

CALLS = {
    "vector": ["Cat"],
    "norm": ["cat"],
    "similarity": ["cat", "dog"],
    "neighbors": ["cat", 3],
    "analogy": ["king", "man", "woman"],
    "search": [["king", ("woman", 2), np.ones(160, np.float32)], ["man"]],
    "neighbors_batch": [["cat", "dog"]],
    "vector_batch": [["cat", "dog"]],
    "similarity_matrix": [["cat", "dog"]],
    "set_similarity": [["cat"], ["dog", "car"]],
    "odd_one_out": [["cat", "dog", "car"]],
    "rank": ["cat", "car"],
    "axis": [["king"], [("he", "she")]],
    "weat": [["king"], ["queen", "cat"], ["he"], ["she"]],
    "project": [["cat", "dog", "car"]],
    "complete": ["ca"],
    "suggest": ["catt"],
    "embed": [["the cat", "a dog"]],
}


@pytest.fixture
def client(starter_server):
    with firth.Client(starter_server.url) as client:
        yield client


def test_the_client_answers_every_method_as_a_loaded_model_does(client):
    model = firth.load()
    others = {name for name in vars(Queries) if name[0] != "_"} - CALLS.keys()
    assert others == {"ask", "info", "explain"}  # The starter model's dimensions have no names.
    for name, arguments in CALLS.items():
        np.testing.assert_equal(getattr(client, name)(*arguments), getattr(model, name)(*arguments))
    assert (client.info, len(client)) == (model.info, len(model))
    assert ("cat" in client, "qqqzz" in client) == (True, False)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda api: api.neighbors("catt"), firth.UnknownWordError),
        (lambda api: api.explain("cat", "dog"), firth.InvalidInputError),
        (lambda api: api.neighbors("cat", 0), firth.InvalidInputError),
        (lambda api: api.search(vector=[1, 2]), firth.InvalidInputError),
        (lambda api: api.neighbors("cat", filter={"list": "none"}), firth.UnknownListError),
    ],
)
def test_the_client_raises_what_a_loaded_model_raises(client, call, kind):
    with pytest.raises(kind) as remote:
        call(client)
    with pytest.raises(kind) as local:
        call(firth.load())
    assert remote.value.problem() == local.value.problem()


def test_a_batch_has_a_result_or_an_error_for_each_word(client):
    cat, unknown, empty, again = client.neighbors_batch(["cat", "qqqzz", "", "Cat"])
    assert cat == again == client.neighbors("cat")
    assert (type(unknown), unknown.word, empty.word) == (firth.UnknownWordError, "qqqzz", "")


def test_a_service_that_is_gone_is_unavailable(serve):
    server = serve()
    server.stop()
    with firth.Client(server.url) as client, pytest.raises(firth.UnavailableError):
        client.vector("cat")


@pytest.mark.parametrize("url", ["localhost:8000", "http://", "http://localhost:port"])
def test_a_url_that_names_no_server_is_refused(url):
    with pytest.raises(firth.InvalidInputError, match="URL"):
        firth.Client(url)


def test_a_key_may_be_any_text_but_is_never_shown(serve):
    server = serve(env={"FIRTH_API_KEY": "klíč✓"})
    with firth.Client(server.url, api_key="klíč✓\n") as client:
        assert client.similarity("cat", "cat") == 1
    with pytest.raises(firth.InvalidInputError, match="line end") as refusal:
        firth.Client(server.url, api_key="open\nsesame")
    assert "sesame" not in str(refusal.value)


FORKING = """
import firth, multiprocessing, sys
client, words = firth.Client(sys.argv[1], timeout=10), firth.load().words[:200]
def norm(word): return client.norm(word)
alone = [*map(norm, words)]
with multiprocessing.get_context("fork").Pool(4) as forks:
    print(forks.map(norm, words, 1) == alone == [*map(norm, words)])
"""


def test_forks_of_a_client_get_their_own_replies(starter_server):
    done = subprocess.run([sys.executable, "-c", FORKING, starter_server.url], capture_output=True)
    assert done.stdout == b"True\n", done.stderr


def test_a_wrong_prefix_or_another_servers_reply_is_named(starter_server):
    with firth.Client(f"{starter_server.url}/v1") as client:
        with pytest.raises(firth.FirthError, match="no route GET '/v1/v1/vector'"):
            client.vector("cat")
        client._prefix = ""
        with pytest.raises(firth.FirthError, match="not as Firth does"):
            client._send("GET", "/healthz", {})


def test_threads_share_a_client_whose_url_ends_in_a_slash(starter_server):
    words = firth.load().words[:200]
    with firth.Client(starter_server.url + "/") as client, ThreadPoolExecutor(8) as threads:
        assert [*threads.map(client.norm, words)] == [*map(firth.load().norm, words)]
        with pytest.raises(firth.InvalidInputError, match="does not fit in a URL"):
            client.vector("a" * 70_000)


@pytest.mark.parametrize("options", [{}, {"encoding_format": "float"}])
def test_the_openai_client_works_unchanged(starter_server, options):
    model = firth.load()
    with openai.OpenAI(base_url=f"{starter_server.url}/v1", api_key="unused") as client:
        reply = client.embeddings.create(model="default", input=["the cat", "dog"], **options)
        with pytest.raises(openai.UnprocessableEntityError, match="no word"):
            client.embeddings.create(model="default", input="qqqzz")
    assert (reply.model, reply.usage.total_tokens) == (f"default@{model.version}", 3)
    vectors = np.float32([entry.embedding for entry in reply.data])
    assert (vectors == model.embed(["the cat", "dog"])).all()


def test_schemathesis_finds_no_error_and_no_reply_outside_the_schema(starter_server):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    checks += ",response_schema_conformance"
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        f"{starter_server.url}/openapi.json",
    ]
    options = [
        "--checks",
        checks,
        "--max-examples",
        "15",
        "--seed",
        "1",
        "--phases",
        "examples,fuzzing",
    ]
    done = subprocess.run([*command, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "generated" in done.stdout
