import csv
import io
from pathlib import Path

import pytest

import firth
from firth.word_files import read_words


def test_each_command_prints_what_python_returns(command):
    model = firth.load()
    Path("terms.txt").write_text("Cat\nqqqzz\ndog\n")
    pairs = [("he", "she")]

    def table(neighbors, *lead):
        return "".join("\t".join([*lead, word, f"{score:.4f}\n"]) for word, score in neighbors)

    for line, expected in {
        "search king woman --minus man": table(model.analogy("king", "man", "woman")),
        "search nurse --without he she": table(model.search("nurse", without_axis=pairs)),
        "search car --only terms.txt": table(
            model.neighbors("car", filter={"only": ["cat", "dog"]})
        ),
        "neighbors cat --most-frequent 99": table(
            model.neighbors("cat", filter={"most_frequent": 99})
        ),
        "expand terms.txt -k 2": "".join(table(model.neighbors(w, 2), w) for w in ("Cat", "dog")),
        "axis king queen --pair he she": table(model.axis(["king", "queen"], pairs)),
        "set-similarity -a cat -b car": f"{model.similarity('cat', 'car'):.4f}\n",
        "weat -x king -y queen -a he -b she": "1.4142\n",
        "odd-one-out cat dog car": "car\n",
        "rank cat dog": "1\n",
        "project cat": "cat\t0.0000\t0.0000\n",
        "complete th -k 1": "the\n",
        "suggest recieve -k 1": "receive\n",
        "embed cat": " ".join(map(str, model.embed("cat"))) + "\n",
    }.items():
        assert command(line) == expected, line


def test_the_matrix_is_csv_in_which_words_stay_text(command):
    firth.publish(["=1+1", 'a,"b'], [[3, 4], [4, 3]])
    header, first, _ = csv.reader(io.StringIO(command('matrix =1+1 a,"b')))
    assert header == ["word", "'=1+1", 'a,"b']
    assert [float(cell) for cell in first[1:]] == pytest.approx([1, 0.96])


def test_a_list_of_which_no_word_is_known_changes_nothing(command, publish):
    publish(store=None)
    Path("good").write_text("w1\nw2\n")
    Path("table").write_text("w1,12\nw2,7\n")
    command("lists set stock good")
    with pytest.raises(SystemExit, match="one word on each line"):
        command("lists set stock table")
    assert (command("lists"), command("lists show stock")) == ("stock\t2\n", "w1\nw2\n")


@pytest.mark.parametrize(
    "content", ["a b\nc", "\ufeffa b \r\n\r\n c\r\n", '"a b"\r"c"\r', "a b\t\nc\t\n"]
)
def test_a_word_file_reads_the_same_however_it_was_saved(content):
    Path("words").write_bytes(content.encode())
    assert read_words("words") == ["a b", "c"]


def test_synonyms_are_solr_rules_confined_to_a_list(command):
    words = ["oak", "a,b", "#=>\\", "#1=>\\", "two\nlines", "elm", "tin"]
    firth.publish(words, [[1, n / 10] for n in range(6)] + [[-1, 0]])
    firth.set_list("index", words[1:5])
    Path("terms").write_text("OAK\nunknown\ntin\na,b\n")
    command("export rules.txt --format synonyms --terms terms --list index --min-score 0.5")
    assert Path("rules.txt").read_text().splitlines() == [
        r"OAK => OAK, a\,b, \#1\=>\\",
        r"a\,b => a\,b, \#1\=>\\",
    ]
    with pytest.raises(SystemExit, match="only to --format synonyms"):
        command("export vectors.vec -k 3")
