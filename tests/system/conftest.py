"""Tests that need programs beyond pip. A missing program fails a test, and never skips it."""

import pytest

from tests.system.image import build_image


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    return build_image(tmp_path_factory.mktemp("image"))
