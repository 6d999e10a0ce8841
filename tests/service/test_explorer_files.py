"""The explorer's files, as the wheel serves them. tests/system has the page in a browser."""

import re
from urllib.parse import urljoin

from tests.cli.test_installed import installed  # noqa: F401
from tests.samples import ROOT

SOURCE = ROOT / "service" / "firth_service" / "explorer"
TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def test_the_wheel_serves_the_page_and_all_that_it_names_without_a_key(installed, serve):  # noqa: F811
    server = serve(env={"PYTHONPATH": str(installed), "FIRTH_API_KEY": "sesame"})
    waiting, served = {"/"}, {}
    while waiting:
        path = waiting.pop()
        reply = server.get(path).raise_for_status()
        name = path.rpartition("/")[2] or "index.html"
        served[name] = reply.content
        assert reply.headers["content-type"].startswith(TYPES[name.split(".")[1]])
        assert reply.headers["content-security-policy"].startswith("default-src 'none'")
        named = re.findall(r'(?:src=|href=|from )"(\S+\.(?:css|js|svg))"', reply.text)
        waiting |= {urljoin(path, link) for link in named if link.split("/")[-1] not in served}
    files = [file for file in SOURCE.iterdir() if file.suffix[1:] in TYPES]
    assert served == {file.name: file.read_bytes() for file in files}
    assert server.get("/explorer/__init__.py").status_code == 404
