"""word2vec's binary format: a header line, then each word, a space and its float32 numbers."""

from typing import BinaryIO

from firth.formats.incoming import BLOCK, Incoming, Rows, matrix
from firth.formats.outgoing import Outgoing, Writer
from firth.formats.text import HEADER
from firth.progress import Step


def read(file: Incoming) -> Rows:
    first = file.head.partition(b"\n")[0]
    header = HEADER.fullmatch(first.decode("latin-1"))
    if not header or not int(header[2]):
        raise file.refusal("lacks word2vec's header of two numbers. Check the file and --format.")
    file.take(len(first) + 1, "its header")
    claimed, dim = int(header[1]), int(header[2])
    words: list[str] = []
    numbers, rest = bytearray(), bytearray()
    for block in file.blocks():
        rest += block
        at = 0
        while len(words) < file.limit and 0 <= (gap := rest.find(b" ", at)) < len(rest) - 4 * dim:
            # Some writers end each row with a line feed, and some do not.
            words.append(file.decode(bytes(rest[at:gap]).lstrip(b"\n")))
            at = gap + 1 + 4 * dim
            numbers += rest[gap + 1 : at]
        del rest[:at]
        file.progress(Step("Reading", len(words), claimed, len(words)))
        if len(words) >= file.limit or rest.find(b" ", 0, 4 * BLOCK) < 0 < len(rest) - 4 * BLOCK:
            break
    if len(words) < file.limit and rest.strip():
        raise file.cut_short(f"row {len(words) + 1:,} of {claimed:,}")
    file.check_count(claimed, len(words))
    if any(word.startswith("\r\n") for word in words):
        raise file.refusal(
            "had its line ends converted, as if it were text. Get it again, as binary."
        )
    # Rows of another length than the header's would have put the bytes of numbers into the words.
    if len(words) > claimed and not "".join(words).isprintable():
        raise file.refusal(
            "does not fit its header, and is probably damaged. Get the file again, or pass "
            f"--limit {claimed} to go on anyway."
        )
    return Rows(words, matrix(numbers, dim))


def _write(file: BinaryIO, rows: Outgoing) -> None:
    file.write(b"%d %d\n" % rows.shape)
    for words, vectors in rows.blocks():
        pairs = zip(words, vectors, strict=True)
        file.writelines(b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in pairs)


WORD2VEC = Writer(_write, (".bin",), unfit=r"[ \n]")
