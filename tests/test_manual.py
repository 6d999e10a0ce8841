"""Run each page's `sh` and `python` examples, in order, beside a service, and follow its links."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from gensim.test.utils import datapath

from tests.samples import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Running the tests has done these.
DONE_ALREADY = re.compile(r"^(make |source |firth serve).*", re.MULTILINE)
# The system tests rehearse the commands of deployment.md.
RUNNABLE = [p for p in PAGES if EXAMPLE.search(p.read_text()) and p.name != "deployment.md"]


@pytest.fixture
def inputs():
    """The files that the examples name."""
    news = Path(datapath("lee_background.cor")).read_text().splitlines(keepends=True)
    rng = np.random.default_rng(0)
    files = {
        "corpus.txt": "".join(news),
        "more.txt": "".join(news[::2]),
        "index-terms.txt": "\n".join({*re.findall("[a-z]+", "".join(news))}),
        "queries.txt": "water\nNew York\nnosuchword\n",
        "in-stock.txt": "SKU-002\nSKU-003\n",
    }
    for day in ("monday", "tuesday"):
        baskets = rng.integers(10, size=(3000, 1)) * 10 + rng.integers(10, size=(3000, 4))
        files[f"{day}.txt"] = "\n".join(" ".join(f"SKU-{n:03}" for n in b) for b in baskets)
    for name, text in files.items():
        Path(name).write_text(text)
    for name in ("questions-words.txt", "wordsim353.tsv", "simlex999.txt"):
        shutil.copy(datapath(name), name)
    shutil.copy(datapath("lee_fasttext.vec"), "crawl-300d-2M.vec")
    with ZipFile("glove.6B.zip", "w") as archive:
        for name in ("glove.6B.50d.txt", "glove.6B.100d.txt"):
            archive.write(datapath("test_glove.txt"), name)


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_examples_work(page, inputs, serve):
    server, names = serve(), {}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, code in EXAMPLE.findall(page.read_text()):
        code = code.replace("localhost:8000", server.url.removeprefix("http://"))
        if language == "python":
            exec(code, names)
        else:
            script = DONE_ALREADY.sub("", code).replace(
                "curl ", "sleep 0.3; curl -f --noproxy '*' "
            )
            command = ["bash", "-euo", "pipefail", "-c", script]
            done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True)
            assert done.returncode == 0, (script, done.stderr.decode())
        server.http.get("/readyz").raise_for_status()


def test_the_readmes_answer_is_the_real_one(starter_server):
    shown = re.search(r"\$ curl 'localhost:8000(.*)'\n(.*)", PAGES[0].read_text())

    def rounded(text):
        return re.sub(r"(0\.\d{4})\d+", r"\1", text)

    assert rounded(starter_server.http.get(shown[1]).text) == rounded(shown[2])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.is_file(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
