from pathlib import Path

import pytest

import firth
from firth import InvalidInputError
from tests.vector_files import THE_THREE, VECTORS, assert_holds, read

ROWS = "oak,3,4,0\nelm,4,3,0\ntin,0,0,2\n"


@pytest.mark.parametrize("name", ["flyers.csv", "flyers-spreadsheet.csv"])
def test_a_table_of_counts_gives_the_cosines_worked_by_hand(name, store):
    model = firth.import_file(VECTORS / name, store=store)
    assert len(model) == 7
    pairs = [("bee", "eagle"), ("bee", "rocket"), ("helicopter", "drone"), ("drone", "rocket")]
    assert [round(model.similarity(*pair), 4) for pair in pairs] == [0.9806, 0.2481, 0.9487, 0.9487]
    (path,) = firth.export_file(model, "again.csv")
    lines = path.read_text().lower().splitlines()
    assert lines[:2] == ['"word","wings","engine","sky"', '"bee",3.0,2.0,0.0']


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (ROWS, None),
        ("word,a,b,c\n" + ROWS + "Total,7,7,2\n", "abc"),
        (ROWS.replace(",", ", "), None),
        ('"oak" 3 4 0\n"elm" 4 3 0\n"tin" 0 0 2\n', None),
        ("word 0 1 2\noak 3.0 4.0 0.0\nelm 4.0 3.0 0.0\ntin 0.0 0.0 2.0\n", None),
        ("word,a,b,c,Total\noak,3,4,0,7\nelm,4,3,0,7\ntin,0,0,2,2\nTotal,7,7,2,16\n", "abc"),
        (",0,1,2\n" + ROWS, "012"),
        ("word,0,1,2\n" + ROWS, "012"),
        ("Trees in 2020\n\nname,a,b,c\n\n" + ROWS + ",,,\n", "abc"),
        ("sep=;\nname;a;b;c\n" + ROWS.replace(",", ";"), "abc"),
        ("name\ta\tb\tc\n" + ROWS.replace(",", "\t"), "abc"),
        (("name,a,b,c\n" + ROWS).replace(",", " , "), "abc"),
        (("name,a,b,c\n" + ROWS).replace("\n", ",,\n"), "abc"),
        (",name,a,b,c\n," + ROWS.replace("\n", "\n,"), "abc"),
        ('"a" "b" "c"\n"oak" 3 4 0\n"elm" 4 3 0\n"tin" 0 0 2\n', "abc"),
        ('"a","b","c"\n"oak",3,4,0\n"elm",4,3,0\n"tin",0,0,2\n', "abc"),
        ('"","word","a","b","c"\n"1","oak",3,4,0\n"2","elm",4,3,0\n"3","tin",0,0,2\n', "abc"),
        ("a,b,c,word\n3,4,0,oak\n4,3,0,elm\n0,0,2,tin\n", "abc"),
        ('w,a,b,c\noak,"3,0",4,0\nelm,4,"3,00",0\ntin,0,0,2\n', "abc"),
        ("oak;3,0;4,0;0\nelm;4;3;0\ntin;0;0;2,0E+00\n", None),
    ],
)
def test_tables_read_alike_however_they_were_saved(content, names):
    embeddings, _ = read(content.encode())
    assert_holds(embeddings, THE_THREE)
    assert embeddings.dimensions == (names and list(names))


def test_words_that_look_like_numbers_or_gaps_stay_words():
    words = ["007", "7", "NA", "nan", "1e3", "'s", "s", "'=", "="]
    content = "id,x,y\n" + "".join(f"{word},1,{n}\n" for n, word in enumerate(words))
    assert_holds(read(content.encode())[0], {word: [1, n] for n, word in enumerate(words)})


@pytest.mark.parametrize("total", ["Total", "Summe"])
def test_totals_are_left_out_even_if_they_were_rounded(total):
    content = f"w,a,b,{total}\ncat,0.33,0.33,0.67\ndog,0.14,0.24,0.39\n{total},0.48,0.58,1.05\n"
    assert_holds(read(content.encode())[0], {"cat": [0.33, 0.33], "dog": [0.14, 0.24]})


def test_row_numbers_are_not_taken_for_numeric_ids():
    rows = "0,101,0.1,0.2\n1,205,0.4,0.5\n"
    assert_holds(read(f",item_id,a,b\n{rows}".encode())[0], {"101": [0.1, 0.2], "205": [0.4, 0.5]})
    with pytest.raises(InvalidInputError, match="Head the one that names the rows"):
        read(f",x,a,b\n{rows}".encode())


def test_a_bare_quotation_mark_swallows_no_rows():
    with pytest.raises(InvalidInputError, match=r"line 3 .*swallowed"):
        read(b'w\ta\tb\noak\t1\t2\n"\t3\t4\nelm\t5\t6\n12"\t7\t8\ntin\t1\t0\n', format="csv")


def test_two_marks_in_a_number_group_its_thousands():
    assert_holds(read(b"word;a;b\noak;1.234.567;1.000\n")[0], {"oak": [1234567, 1000]})


@pytest.mark.parametrize(
    ("first_row", "outcome"),
    [
        ("1,234.5\t1", [1234.5, 1]),
        ("1 234\t0,5\t", [1234, 0.5]),
        ("1,234\t1", "--decimal"),
        ("0.5\t\t1", "an empty cell"),
    ],
)
def test_a_bare_matrix_has_numbers_as_a_table_does(first_row, outcome):
    Path("m.tsv").write_text(f"{first_row}\n2\t3\n")
    Path("m.metadata.tsv").write_text("oak\nelm\n")
    if isinstance(outcome, str):
        with pytest.raises(InvalidInputError, match=outcome):
            read("m.tsv", format="projector")
    else:
        assert_holds(read("m.tsv", format="projector")[0], {"oak": outcome, "elm": [2, 3]})


def test_the_heading_word_holds_in_any_case():
    assert_holds(read(b"Word,a,b\n1.5,1,2\n2.5,3,4\n")[0], {"1.5": [1, 2], "2.5": [3, 4]})


def test_a_vector_in_one_cell_is_refused_as_such():
    with pytest.raises(InvalidInputError, match="one cell"):
        read(b'word,vector\noak,"[0.1, 0.2]"\nelm,"[0.3, 0.4]"\n')


def test_a_table_without_words_is_refused():
    with pytest.raises(InvalidInputError, match="no column of words"):
        read(b"a,b,c\n0.5,1.5,2\n1.5,2.5,3\n")


def test_a_first_row_that_may_be_a_header_must_be_settled():
    content = ("place,2019,2020,2021\n" + ROWS).encode()
    with pytest.raises(InvalidInputError, match="--header yes"):
        read(content)
    assert_holds(read(content, header="yes")[0], THE_THREE)
    assert_holds(read(content, header="no")[0], {"place": [2019, 2020, 2021]} | THE_THREE)


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)]
)
def test_a_mark_that_may_group_thousands_must_be_settled(cell, point, comma):
    content = f"word;a;b\noak;{cell};2\n".encode()
    with pytest.raises(InvalidInputError, match="--decimal"):
        read(content)
    assert_holds(read(content, decimal="point")[0], {"oak": [point, 2]})
    assert_holds(read(content, decimal="comma")[0], {"oak": [comma, 2]})


@pytest.mark.parametrize("row", ["ash,1,,2", "ash,1,NA,2", "ash,1,2", "ash,1,2,3,4", "ash,1,x,2"])
@pytest.mark.parametrize("first", [True, False])
def test_a_bad_row_is_refused_by_its_line(row, first):
    Path("t.csv").write_text("word,a,b,c\n" + (f"{row}\n{ROWS}" if first else f"{ROWS}{row}\n"))
    with pytest.raises(InvalidInputError, match=f"line {2 if first else 5}: 'ash'"):
        read("t.csv")
