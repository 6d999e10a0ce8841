"""Time the work on whole models: files, evaluation, lists and releases."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

import firth
from benchmarks.growth import Ledger
from benchmarks.measuring import FIRTH, as_gensim, duration, print_row, timed

Call = Callable[[], object]
FILES = {
    "file.vec": "word2vec-text",
    "file.bin": "word2vec-binary",
    "file.csv": "csv",
    "file.npy": "npy",
    "file.safetensors": "safetensors",
    "file.tsv": "projector",
}


def _seconds(call: Call) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def measure(model: firth.Model, folder: Path, ledger: Ledger) -> None:
    peer, store = as_gensim(model), folder / "store"

    def show(
        label: str, arguments: list[object], ours: Call | None = None, theirs: Call | None = None
    ) -> None:
        command = ledger.process(label, timed([*FIRTH, *arguments, "--store", store]))
        python = ledger.time(f"{label} in Python", _seconds(ours)) if ours else ""
        print_row(label, duration(_seconds(theirs)) if theirs else "", python, command)

    print_row("job", "gensim", "Python", "command")
    for name, kind in FILES.items():
        path, known, binary = folder / name, "word2vec" in kind, "binary" in kind
        save = partial(peer.save_word2vec_format, str(folder / "theirs"), binary=binary)
        load = partial(KeyedVectors.load_word2vec_format, str(path), binary=binary)
        show(
            f"export {kind}",
            ["export", path, "--format", kind],
            partial(firth.export_file, model, path, format=kind),
            save if known else None,
        )
        show(
            f"import {kind}",
            ["import", path, "--name", "copy"],
            partial(firth.import_file, path, store=store, name="copy"),
            load if known else None,
        )
        path.unlink()

    rules, terms, questions = folder / "rules", folder / "terms", folder / "questions"
    terms.write_text("\n".join(tenth := model.words[::10]))
    fours = np.random.default_rng(6).choice(model.words[:1000], (1000, 4))
    questions.write_text(": drawn\n" + "".join(" ".join(four) + "\n" for four in fours))
    show(
        "export 1,000 terms' synonyms",
        ["export", rules, "--format", "synonyms", "--terms", folder / "1000-words"],
        partial(firth.export_file, model, rules, format="synonyms", terms=folder / "1000-words"),
    )
    show(
        "evaluate 1,000 analogies",
        ["evaluate", "--analogies", questions],
        partial(firth.evaluate, model, analogies=questions),
        partial(peer.evaluate_word_analogies, str(questions)),
    )
    show("set a list", ["lists", "set", "new", terms], partial(firth.set_list, "new", tenth, store))
    for line in [
        "diff default copy",
        "promote copy --alias new",
        "rollback copy",
        "models",
        "prune --keep 1 --min-age 0",
        "delete copy --yes",
    ]:
        show(line.split()[0], [*line.split()])
