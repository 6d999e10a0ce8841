"""Find where the words, the numbers and the header stand among a table's first rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise

from firth.errors import quoted
from firth.formats.incoming import Incoming
from firth.word_files import WORD_HEADINGS

SAMPLE = 1000
# Whatever stands for a number in a table, be it grouped, with a decimal comma, or missing.
_NUMERIC = re.compile(
    r"\s*([-+−]?[.,]?\d[\d.,'’\u00a0\u202f]*( \d{3}[\d.,]*)*(e[-+]?\d+)?|[-+]?inf|nan|na)\s*", re.I
)
# R's write.table starts with a header, or with rows whose words are all in quotes.
_R_TABLE = re.compile(r'"[^"\n]*"( "[^"\n]*")+\r?\n|("[^"\n]+"( [-+\d.,e]+)+\r?\n){3}')
# What heads the column that names the rows, be it with words or with numbers.
_CORNERS = {*WORD_HEADINGS, "", "key", "index", "unnamed: 0"}
_ID_HEADING = re.compile(r"(.*[_ ]|item|product|movie|user)?id|sku|item|product")


@dataclass(frozen=True)
class Layout:
    start: int
    """How many rows stand above the data."""
    word: int
    numbers: slice
    header: list[str] | None


def is_numeric(cell: str) -> bool:
    return len(cell) < 100 and _NUMERIC.fullmatch(cell) is not None


def delimiter_of(text: str) -> str | None:
    """Return the delimiter that cuts the most rows into numbers and at most one word."""

    def fit(delimiter: str) -> tuple[int, int]:
        whole = partial = 0
        with suppress(csv.Error):
            for row in islice(csv.reader(io.StringIO(text, ""), delimiter=delimiter), 50):
                cells = [cell for cell in row if cell.strip()]
                numbers = sum(map(is_numeric, cells)) if len(row) > 1 else 0
                # With decimal commas, a comma cuts every row too, but leaves the true delimiter.
                whole += numbers >= max(len(cells) - 1, 1)
                partial += numbers > 0
        return whole, partial

    if _R_TABLE.match(text):
        return " "
    best = max("\t;|,", key=fit)
    return best if any(fit(best)) else None


def layout_of(file: Incoming, rows: Sequence[list[str]], heading: str) -> Layout:
    """`heading` is a name that marks its row as the header, whatever else the row holds."""
    filled = [[n for n, cell in enumerate(row) if cell.strip()] for row in rows]
    numeric = [{n for n in f if is_numeric(row[n])} for row, f in zip(rows, filled, strict=True)]
    data = [n for n, row in enumerate(rows) if numeric[n] and len(row) > 1]
    if not data:
        raise file.refusal("has no rows of a word and its numbers. Check the file and --format.")
    # Of two rows, the later is the likelier to be data.
    width = Counter(filled[n][-1] for n in reversed(data)).most_common(1)[0][0] + 1
    body = data[1:] or data
    used = Counter(column for n in body for column in filled[n])
    counted = Counter(column for n in body for column in numeric[n])
    columns = [column for column in range(width) if used[column]]
    texts = [column for column in columns if 2 * counted[column] < used[column]]
    if len(texts) > 1:
        example = next(rows[n][texts[1]] for n in body if texts[1] in {*filled[n]} - numeric[n])
        raise file.refusal(
            f"has text in columns {texts[0] + 1} and {texts[1] + 1}, such as {quoted(example)}. "
            "Keep one column of words, and columns of numbers."
        )
    # Words that look like numbers, or like nothing, stand in the first column.
    word = texts[0] if texts else min(columns[0], max(width - 2, 0))
    if "".join(rows[0][:1]).lower() in ("word", heading):
        word = 0
    elif not texts and any(re.search(r"\d[.,]\d", "".join(rows[n][word : word + 1])) for n in body):
        raise file.refusal(
            "has numbers but no column of words. Add one, or remove any header and name a word "
            "list with --words FILE. If the first column holds the words, head it `word`."
        )
    numbers = [column for column in range(min(word, columns[0]), width) if column != word]
    if not numbers:
        raise file.refusal("has no column of numbers beside its words. Check the file.")

    # A title may hold a number too, but it does not fill the row.
    first = next((n for n in data if 2 * len(filled[n]) > len(numbers)), data[0])
    above = next((n for n in reversed(range(first)) if len(filled[n]) >= len(numbers)), None)
    if above is not None and file.settings.header != "no":
        at: int | None = above
    else:
        below = [rows[n] for n in data if n > first]
        at = first if _is_header(file, rows[first], below, word, numbers, heading) else None
    header = None
    if at is not None:
        header = rows[at]
        # R leaves out the heading of its row names.
        header = [""] * (len(header) == width - 1) + header + [""] * width
    if header and word == 0 and _hides_ids(file, header, [rows[n] for n in body]):
        word, numbers = 1, numbers[1:]
    # R and pandas put the rows' numbers before a column of words.
    unnamed = header is not None and header[numbers[0]].strip().lower() in _CORNERS
    if numbers[0] < word and unnamed and len(numbers) > 1:
        del numbers[0]
    if numbers[0] < word < numbers[-1]:
        raise file.refusal(
            f"has numbers on both sides of its words. Remove column {numbers[0] + 1} if it holds "
            "ids, or else put the words first."
        )
    if titles := sum(map(bool, filled[: first if at is None else at])):
        file.notes.append(f"Passed over {titles:,} line(s) of text above the table.")
    start = first if at is None else at + 1
    return Layout(start, word, slice(numbers[0], numbers[-1] + 1), header)


def _hides_ids(file: Incoming, header: list[str], body: list[list[str]]) -> bool:
    """Say whether column 1 merely numbers the rows, before words that are numbers too."""
    if header[0].strip().lower() not in ("", "unnamed: 0") or min(map(len, body)) < 3:
        return False
    places, ids = ([row[column].strip() for row in body] for column in (0, 1))
    if not all(map(str.isdecimal, places + ids)) or len({*ids}) < len(ids):
        return False
    name = header[1].strip().lower()
    if name in WORD_HEADINGS or _ID_HEADING.fullmatch(name):
        return True
    if any(re.search("[.,]", cell) for row in body for cell in row[2:]):
        raise file.refusal(
            "has whole numbers in columns 1 and 2. Head the one that names the rows `word`."
        )
    return False


def _is_header(
    file: Incoming,
    row: list[str],
    below: list[list[str]],
    word: int,
    numbers: list[int],
    heading: str,
) -> bool:
    """Say whether a first row that has numbers in it names the columns, as pandas' 0, 1, 2 do."""
    if file.settings.header:
        return file.settings.header == "yes"
    cells = [cell.strip() for column, cell in enumerate(row) if column in numbers and cell.strip()]
    name = "".join(row[word : word + 1]).strip().lower()
    whole = all(cell.isdecimal() and len(cell) < 10 for cell in cells)
    steps = {int(b) - int(a) for a, b in pairwise(cells)} if whole else {0}
    rising = min(steps, default=1) > 0
    named = not all(map(is_numeric, cells))
    if name in ("", heading) or (name in _CORNERS and (named or rising)):
        return True
    if not named and not (rising and len(steps) == 1 and (steps == {1} or len(cells) > 2)):
        return False
    fractions_below = any(re.search(r"[.,]", "".join(other[word + 1 :])) for other in below)
    if steps == {1} and cells[0] == "0" and fractions_below:
        return True
    raise file.refusal(
        f"starts with the row {quoted(row)}, which may be a header or a word's vector. "
        "Say which with --header yes or --header no."
    )
