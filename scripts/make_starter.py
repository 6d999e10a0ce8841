"""Train the starter model, and put it in the package: make_starter.py CORPUS..."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from firth.embeddings import Embeddings
from firth.publishing import Release, publish_embeddings
from firth.store.store import STARTER, STARTER_FOLDER
from firth_cli.progress import showing_progress
from firth_trainer.pipeline import fit
from firth_trainer.settings import TrainingSettings

SETTINGS = TrainingSettings(dim=160, epochs=10, learning_rate=0.035)
WORDS = 30_000
CREDIT = "Text by Wikipedia's contributors, CC BY-SA 3.0"


def main() -> None:
    with showing_progress() as progress:
        trained, provenance = fit(
            [Path(path) for path in sys.argv[1:]], SETTINGS, STARTER, progress
        )
    vectors = trained.vectors[:WORDS]
    kept = Embeddings.of(list(trained.vocabulary)[:WORDS], vectors, trained.rules)
    # A byte for each number. Loading scales each row back to unit length.
    coded = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
    starter = replace(kept, vectors=coded, norms=trained.norms[:WORDS])
    provenance.corpus["credit"] = CREDIT
    shutil.rmtree(STARTER_FOLDER, ignore_errors=True)
    print(publish_embeddings(starter, provenance, STARTER, Release()))
    for needless in (".lock", "current.backup"):
        (STARTER_FOLDER / "default" / needless).unlink(missing_ok=True)


if __name__ == "__main__":
    main()
