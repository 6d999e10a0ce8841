"""Tell a file's format from its first bytes, and name the kinds of file that are not vectors."""

import re
from pathlib import Path

from firth.errors import InvalidInputError, quoted
from firth.files import Source, sources_in
from firth.formats import fasttext, matrix_words
from firth.formats.incoming import Incoming, ReadFormat
from firth.formats.table_layout import delimiter_of
from firth.formats.text import HEADER, numbers_at_end, usual_dim

_PICKLE = "Firth never opens a pickle, which can run code. If you trust it, convert it in Python:"
_PYTORCH = (
    f"is a PyTorch pickle. {_PICKLE} safetensors.torch.save_file(torch.load(FILE), "
    "'model.safetensors'), or, for a bare tensor, numpy.save('vectors.npy', "
    "torch.load(FILE).detach().float())"
)
_GENSIM = (
    f"is a pickle, as gensim saves. {_PICKLE} m = gensim.utils.SaveLoad.load(FILE); "
    "getattr(m, 'wv', m).save_word2vec_format('vectors.bin', binary=True)"
)
_WORKBOOK = "is a spreadsheet's workbook. Save the sheet as CSV, and import that."
_REFUSED = {
    rb"\x80\x02\x8a\x0al\xfc\x9cF": _PYTORCH,
    rb"\x80[\x02-\x05][^\0]|c[\w.]+\n\w+\n[pq(]": _GENSIM,
    rb"\xd0\xcf\x11\xe0": _WORKBOOK,
    rb"PK\x03\x04": "is a zip archive that is cut short, or in a pipe. Get it again, as a file.",
    rb"[^\0]{1,99}\0.{156,255}(?<=^.{257})ustar": "is a tar archive. Unpack it first.",
    rb"version https://git-lfs": "is a Git LFS pointer, not vectors. Get them with: git lfs pull",
    rb"\s*\Z": "is empty.",
}


def chosen_source(path: Path, member: str | None) -> Source:
    sources = sources_in(path)
    names = [source.member or "" for source in sources]
    if any(Path(name).name == "data.pkl" for name in names):
        raise InvalidInputError(f"{path} {_PYTORCH}")
    if {"xl/workbook.xml", "content.xml"} & {*names}:
        raise InvalidInputError(f"{path} {_WORKBOOK}")
    matching = [source for source in sources if member in (None, source.member)]
    if len(matching) == 1:
        return matching[0]
    if not any(names):
        raise InvalidInputError(f"{path} is not a zip archive with files in it.")
    raise InvalidInputError(
        f"{path} holds {', '.join(map(quoted, names[:20]))}. Choose one with --member NAME."
    )


def format_of(file: Incoming) -> ReadFormat:
    head = file.head
    if head.startswith(b"\x93NUMPY"):
        found: ReadFormat | None = "npy"
    elif head[4:9] == b"\0\0\0\0{":
        found = "safetensors"
    elif head.startswith(fasttext.MAGIC) or fasttext.is_unmarked(head):
        found = "fasttext"
    else:
        for pattern, finding in _REFUSED.items():
            if re.match(pattern, head, re.DOTALL):
                raise file.refusal(finding)
        file.check_encoding()
        found = None
    return file.settings.format or found or _text_format(file)


def _text_format(file: Incoming) -> ReadFormat:
    text = file.head_text().lstrip("\r\n")
    first, *lines = text.split("\n" if "\n" in text else "\r", 51)[:51]
    if _is_bare_matrix(file, [line for line in (first, *lines) if line.strip()]):
        return "projector"
    if header := HEADER.fullmatch(first):
        # The bytes of float32 numbers soon include one that text does not have.
        vector = text[len(first) :].partition(" ")[2][:400]
        is_text = usual_dim(lines) == int(header[2]) or not re.search(
            r"[\0-\b\x0e-\x1f\ufffd]", vector
        )
        return "word2vec-text" if is_text else "word2vec-binary"
    dim = usual_dim([first, *lines])
    delimiter = delimiter_of(text)
    suffix = matrix_words.uncompressed(Path(str(file.source))).suffix.lower()
    # A table may have a header, or decimal commas; lines of GloVe have neither.
    spaced = delimiter == " " or (dim == 1 and re.search(r"\d *[,;|] +\S+\s*$", first))
    if delimiter and (
        spaced or not dim or suffix in (".csv", ".tsv") or numbers_at_end(first) < dim
    ):
        return "csv"
    if dim:
        return "glove"
    if re.match(r"\s*<(!doctype|html|head|body|\?xml|!--)", text, re.I):
        raise file.refusal("is a web page, not vectors. The download failed: get the file again.")
    if re.search(r'[,;\t]"?\[ *-?\d+\.\d', text):
        raise file.refusal("has a whole vector in one cell. Save each number in its own column.")
    raise file.refusal(
        "is not in a format that Firth knows. Name one with --format, or its --encoding."
    )


def _is_bare_matrix(file: Incoming, lines: list[str]) -> bool:
    metadata = matrix_words.beside(file.source.path, matrix_words.METADATA)
    if file.settings.words or metadata.is_file():
        return 2 * sum(bool(re.fullmatch(r'[-+\d.,;eE\s"]+', line)) for line in lines) > len(lines)
    # Whole numbers in the first column may be the ids of items, but fractions are not.
    return bool(lines) and all(re.fullmatch(r"[-+]?\d+\.\d[-+\d.,;eE\s]*", line) for line in lines)
