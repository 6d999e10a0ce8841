from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

import firth
from benchmarks.measuring import as_gensim
from firth import evaluate
from firth.embeddings import Embeddings

PLANE = Embeddings.of(["a", "b", "c", "d"], [[1, 0], [4, 1], [1, 1], [0, 1]])


@pytest.mark.parametrize("keep_case", [False, True])
def test_scores_equal_gensims(keep_case, store):
    starter = firth.load()
    words, vectors = starter.words[:8000], starter.vectors[:8000]
    twins = np.random.default_rng(0).permutation(2000)[:500]
    twins = [n for n in twins if words[n].title() != words[n]]
    noise = np.random.default_rng(1).normal(0, 0.05, (len(twins), starter.dim))
    words, vectors = (
        [words[n].title() for n in twins] + words,
        np.vstack([vectors[twins] + noise, vectors]),
    )
    model = firth.publish(words, vectors, store=store)
    lines = Path(datapath("questions-words.txt")).read_text().splitlines(keepends=True)
    Path("q.txt").write_text("".join(x for n, x in enumerate(lines) if x[0] == ":" or n % 5 == 0))
    files = [datapath("wordsim353.tsv"), datapath("simlex999.txt")]

    analogies, *pairs = evaluate(
        model, analogies="q.txt", pairs=files, most_frequent=7000, keep_case=keep_case
    )

    theirs, rules = as_gensim(model), {"restrict_vocab": 7000, "case_insensitive": not keep_case}
    sections = theirs.evaluate_word_analogies("q.txt", **rules)[1]
    for ours, section in zip([*analogies.sections, analogies], sections, strict=True):
        right, wrong = len(section["correct"]), len(section["incorrect"])
        assert ours.covered == right + wrong
        assert ours.value == (right / ours.covered if ours.covered else None)
    assert analogies.value > 0.2
    for ours, file in zip(pairs, files, strict=True):
        _, spearman, unknown = theirs.evaluate_word_pairs(file, **rules)
        assert ours.value == pytest.approx(spearman[0], abs=1e-4)
        assert ours.covered / ours.total == pytest.approx(1 - unknown / 100)


@pytest.mark.parametrize(
    "content",
    [
        "a\tb\t9\na\tc\t2.5\na\td\t5\na\tx\t1\n",
        "Word 1,Word 2,Human (mean),1,2\na,b,9,9,9\na,c,2.5,2,3\na,d,5,5,5\na,x,1,1,1\n",
        ",0,1,2\n0,a,b,9\n1,a,c,2.5\n2,a,d,5\n3,a,x,1\n",
        "a b 9\r\n\r\na  c 2.5\r\nA D 5\r\na x 1",
        "\ufeffRatings\nWord 1;Word 2;Mean\na;b;9\na;c;2,5\na;d;5\na;x;1\n;;\n",
        ',one,two,mean\n0,"a",b,9\n1,a,c,2.5\n2,a,d,5\n3,a,x,1\n',
        "w1\tw2\tPOS\tmean\tsd\na\tb\tN\t9\t0\na\tc\tN\t2.5\t1\na\td\tN\t5\t2\na\tx\tN\t1\t3\n",
    ],
)
def test_pair_files_read_alike_however_they_were_saved(content):
    Path("pairs").write_bytes(content.encode())
    (score,) = evaluate(PLANE, pairs="pairs")
    assert (score.value, score.covered, score.total) == (pytest.approx(0.5), 3, 4)


@pytest.mark.parametrize(
    "content",
    [
        ": one\na\tb c  d\n",
        ": one\na, b, c, d\n",
        '": one","","",""\n"a","b","c","d"\n"","","",""\n',
        ": one;;;;\na;b;c;d;\n",
    ],
)
def test_analogy_files_read_alike_however_they_were_saved(content):
    Path("q").write_text(content)
    (score,) = evaluate(PLANE, analogies="q")
    assert (score.sections[0].name, score.value, score.covered, score.total) == ("one", 1, 1, 1)


def test_a_combining_accent_matches_a_composed_one():
    Path("p").write_bytes("cafe\u0301 tea 1\n".encode())
    assert evaluate(Embeddings.of(["caf\xe9", "tea"], [[1, 0], [1, 1]]), pairs="p")[0].covered == 1


def test_a_file_that_the_model_does_not_cover_has_no_score():
    Path("q").write_text("w x y z\n")
    Path("p").write_text("x y 1\n")
    scores = evaluate(PLANE, analogies="q", pairs="p")
    assert [(score.value, score.covered, score.total) for score in scores] == [(None, 0, 1)] * 2


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("analogies", "a,b,c,d\n,b,c,d\n"),
        ("pairs", "\na,,3\na,c,4\n"),
        ("pairs", "\na,b,,1\na,c,2,3\n"),
        ("pairs", "a,b,1,1\na,c,n/a,3\na,d,2,3\n"),
        ("pairs", "\nnew york city 3\na b 2\n"),
        ("analogies", "a b c d\na b c\n"),
        ("pairs", "a b 1\na c\n"),
        ("pairs", "\na,b,n/a\na,c,1\n"),
    ],
)
def test_a_bad_line_is_refused(kind, content):
    Path("file").write_text(content)
    with pytest.raises(firth.InvalidInputError, match="line 2"):
        evaluate(PLANE, **{kind: "file"})
