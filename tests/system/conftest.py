"""Tests that need programs beyond pip. A missing program fails a test, and never skips it."""

import pytest

from tests.system.image import build_image
from tests.system.seaweed import s3_server


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    return build_image(tmp_path_factory.mktemp("image"))


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("seaweed")) as server:
        yield server
