"""fastText's .bin: its settings, its dictionary, and a row for each word and each bucket."""

import struct
from functools import partial

import numpy as np

from firth.arrays import slices
from firth.formats.incoming import BLOCK, Incoming, Rows
from firth.progress import Step
from firth.subwords import LONGEST_NGRAM, Ngrams, Subwords

MAGIC = struct.pack("<i", 793712314)
END_OF_LINE = b"</s>"
_SUPERVISED = 3
_SETTINGS = struct.Struct("<i20x5i12x")  # dim, loss, model, buckets, minn, maxn


def is_unmarked(head: bytes) -> bool:
    """Recognise a file from before the format had a magic number, by its plausible settings."""
    if len(head) < _SETTINGS.size:
        return False
    dim, loss, model, *_ = _SETTINGS.unpack_from(head)
    return bool(0 < dim < 1 << 16 and 1 <= loss <= 3 and 1 <= model <= 3)


def read(file: Incoming) -> Rows:
    def numbers(layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, file.take(struct.calcsize(layout), "its header"))

    damaged = file.refusal("is damaged, or is not a fastText model. Get the file again.")
    quantised = file.refusal(
        "is a quantised fastText model (.ftz). Import the .bin that it was made from, or convert "
        "it: fasttext print-word-vectors model.ftz < words.txt > vectors.txt"
    )
    version = numbers("<4xi")[0] if file.head.startswith(MAGIC) else 0
    dim, _, model, buckets, min_n, max_n = numbers(_SETTINGS.format)
    entries, count, labels = numbers("<3i8x")
    pruned = numbers("<q")[0] if version else -1
    if not (0 <= version <= 12 and dim > 0 and count > 0 and entries == count + labels):
        raise damaged
    if min(buckets, min_n, max_n, labels) < 0 or max_n > LONGEST_NGRAM:
        raise damaged
    spellings = _dictionary(file, entries)[: min(count, file.limit)]
    if pruned > 0 or (version and numbers("<?")[0]):
        raise quantised
    if numbers("<2q") != (count + buckets, dim):
        raise damaged
    if labels:
        file.notes.append(f"Left out the classifier's {labels:,} labels.")

    decode = partial(np.frombuffer, dtype="<f4")
    vectors = file.floats(len(spellings) * dim, 4, decode).reshape(-1, dim)
    rows = Rows([*map(file.decode, spellings)], vectors)
    if not buckets or max_n < max(min_n, 1) or (model == _SUPERVISED and version < 12):
        return rows
    file.skip((count - len(spellings)) * dim * 4, "its vectors")
    shared = file.floats(buckets * dim, 4, decode).reshape(-1, dim)
    # Below this bound, no sum of a word's n-grams overflows. NaN fails the test too.
    if not -1e30 < shared.min() <= shared.max() < 1e30:
        raise damaged
    ngrams = Ngrams(min_n=min_n, max_n=max_n, buckets=buckets)
    rows.subwords = Subwords(ngrams, np.arange(buckets, dtype=np.int32), shared)
    # A word's vector is the mean of its own row and its n-grams' rows. The line end has n-grams
    # only in the files from before the magic number.
    for part in slices(len(spellings), 4096):
        sums, counts = rows.subwords.sums(spellings[part])
        spelt = np.array([not version or spelling != END_OF_LINE for spelling in spellings[part]])
        with np.errstate(over="ignore", invalid="ignore"):
            vectors[part][spelt] = ((vectors[part] + sums) / (counts[:, None] + 1))[spelt]
        file.progress(Step("Adding subwords", part.stop, len(spellings)))
    return rows


def _dictionary(file: Incoming, entries: int) -> list[bytes]:
    """Read the entries: each a word, a NUL, a count of eight bytes, and a byte for its kind."""
    spellings: list[bytes] = []
    rest = b""
    for block in file.blocks():
        rest, at = rest + block, 0
        while len(spellings) < entries and 0 <= (end := rest.find(b"\0", at)) < len(rest) - 9:
            spellings.append(rest[at:end])
            at = end + 10
        rest = rest[at:]
        if len(spellings) == entries:
            file.put_back(rest)
            return spellings
        if len(rest) > BLOCK:
            break
    raise file.cut_short("its dictionary")
