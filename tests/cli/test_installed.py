"""Firth as pip installs it: away from the checkout, and where it cannot write."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import ROOT, files_in


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    target = tmp_path_factory.mktemp("site")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target, ROOT]
    subprocess.run(pip, check=True)
    return target


def test_the_wheel_trains_and_serves_and_writes_nothing_into_itself(installed, topics, serve):
    before = files_in(installed)
    Path("not-a-folder").touch()  # So there is nowhere to cache the kernels either.
    variables = {
        "PYTHONPATH": str(installed),
        "XDG_CACHE_HOME": str(Path("not-a-folder").absolute()),
    }

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, env=os.environ | variables, text=True)

    assert str(installed) in python("-c", "import firth; print(firth.__file__)")
    trained = python(installed / "bin" / "firth", "train", topics, "--store", "own").strip()
    assert f"default@{serve('--store', 'own', env=variables).version()}" == trained
    assert serve(env=variables).get("/v1/vector", word="cat").is_success
    assert files_in(installed) == before
