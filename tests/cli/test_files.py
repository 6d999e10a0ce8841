import json
import subprocess
import sys
from pathlib import Path

from gensim.test.utils import datapath

from tests.serving import run
from tests.vector_files import VECTORS


def test_a_file_goes_in_through_a_pipe_and_out_again():
    done = run("import", "-", input=(VECTORS / "zero-row.txt").read_text())
    assert "Read 3 words × 3 as glove" in done.stderr
    assert "'<pad>'" in done.stderr
    assert run("export", "out.vec").stdout == "out.vec\n"
    assert Path("out.vec").read_bytes() == (VECTORS / "clean.vec").read_bytes()


def test_a_refusal_is_one_line():
    (line,) = run("import", VECTORS / "error-page.bin", check=False).stderr.splitlines()
    assert "web page" in line
    assert "--format" in run("export", "out.what", check=False).stderr


def test_evaluation_shows_sections_and_coverage():
    files = ["--analogies", datapath("questions-words.txt"), "--pairs", datapath("wordsim353.tsv")]
    rows = [line.split("\t") for line in run("evaluate", *files).stdout.splitlines()]
    analogies, pairs = json.loads(run("evaluate", *files, "--json").stdout)["scores"]
    assert (analogies["total"], len(analogies["sections"]), pairs["total"]) == (19_544, 14, 353)
    assert rows[-2][1:4] == ["all", "accuracy", f"{analogies['value']:.4f}"]
    assert rows[-1][4].startswith(f"{pairs['covered']} of 353")


def test_formats_and_the_compiler_load_only_when_needed():
    script = (
        "import sys, firth, firth_trainer; assert 'firth.formats' not in sys.modules; "
        "firth.import_file, firth.evaluate; assert 'numba' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
