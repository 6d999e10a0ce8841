"""safetensors: the length of a JSON header, the header, and then the tensors' bytes.

The format's own library cannot read from a stream, and needs PyTorch for bfloat16 and float8.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

import numpy as np
import orjson
from pydantic import BaseModel, NonNegativeInt, ValidationError

from firth.arrays import Array
from firth.errors import quoted
from firth.formats import matrix_words
from firth.formats.incoming import Incoming, Rows
from firth.formats.outgoing import Outgoing, Writer

LONGEST_HEADER = 100_000_000  # The format's own limit.
_INPUT_EMBEDDINGS = re.compile(
    r"(^|\.)(embed_tokens|word_embeddings?|wte|tok_embeddings|token_embeddings?|embed_in|shared"
    r"|embeddings?)(\.weight)?$"
)


class _Tensor(BaseModel):
    dtype: str
    shape: list[NonNegativeInt]
    data_offsets: tuple[NonNegativeInt, NonNegativeInt]


def _bfloat16(data: bytes) -> Array:
    return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)


def _float8(bits: int, bias: int, not_finite: list[int], data: bytes) -> Array:
    """Decode a sign, an exponent, and `bits` bits of mantissa."""
    codes = np.arange(128)
    exponent, fraction = codes >> bits, codes % (1 << bits) / (1 << bits)
    sizes = (fraction + (exponent > 0)) * 2.0 ** (np.maximum(exponent, 1) - bias)
    values = np.append(sizes, -sizes)
    values[not_finite] = np.nan
    return values[np.frombuffer(data, np.uint8)]


_NUMPY_TYPES = ["F16", "F32", "F64", *(f"{kind}{8 << n}" for kind in "IU" for n in range(4))]
# Each type's width in bytes, and its decoder.
_TYPES: dict[str, tuple[int, Callable[[bytes], Array]]] = {
    name: (width := int(name[1:]) // 8, partial(np.frombuffer, dtype=f"<{name[0].lower()}{width}"))
    for name in _NUMPY_TYPES
} | {
    "BOOL": (1, partial(np.frombuffer, dtype=np.uint8)),
    "BF16": (2, _bfloat16),
    "F8_E4M3": (1, partial(_float8, 3, 7, [127, 255])),
    "F8_E5M2": (1, partial(_float8, 2, 15, [*range(124, 128), *range(252, 256)])),
    "F8_E4M3FNUZ": (1, partial(_float8, 3, 8, [128])),
    "F8_E5M2FNUZ": (1, partial(_float8, 2, 16, [128])),
    "F8_E8M0": (1, lambda data: 2.0 ** (np.frombuffer(data, np.uint8) - 127.0)),
}


def read(file: Incoming) -> Rows:
    damaged = file.refusal("has a damaged safetensors header. Get the file again.")
    length = int.from_bytes(file.take(8, "its header"), "little")
    if length > LONGEST_HEADER:
        raise damaged
    try:
        entries = orjson.loads(file.take(length, "its header")).items()
        tensors = {k: _Tensor.model_validate(v) for k, v in entries if k != "__metadata__"}
    except (orjson.JSONDecodeError, ValidationError, AttributeError):
        raise damaged from None
    tensor = _chosen(file, tensors)
    if tensor.dtype not in _TYPES:
        raise file.refusal(f"holds numbers of type {quoted(tensor.dtype)}. Save them as F32.")
    width, decode = _TYPES[tensor.dtype]
    (rows, dim), (start, end) = tensor.shape, tensor.data_offsets
    # The format allows no gap between tensors.
    if end - start != rows * dim * width or start not in {
        0,
        *(t.data_offsets[1] for t in tensors.values()),
    }:
        raise damaged
    path = file.source.path
    lists = matrix_words.beside(path, matrix_words.JSON), path.with_name("tokenizer.json")
    words = matrix_words.words_for(file, rows, *lists)
    file.skip(start, "its tensors")
    return matrix_words.labelled(words, file.floats(len(words) * dim, width, decode))


def _chosen(file: Incoming, tensors: dict[str, _Tensor]) -> _Tensor:
    names = [name for name, t in tensors.items() if len(t.shape) == 2 and min(t.shape)]
    if file.settings.tensor is not None:
        likely = [name for name in names if name == file.settings.tensor]
    else:
        likely = [*filter(_INPUT_EMBEDDINGS.search, names)] or names
    if len(likely) == 1:
        if len(names) > 1:
            file.notes.append(f"Took the tensor {quoted(likely[0])}; --tensor chooses another.")
        return tensors[likely[0]]
    largest = sorted(likely or names, key=lambda name: -tensors[name].shape[0])[:8]
    listed = ", ".join(f"{quoted(name)} {tensors[name].shape}" for name in largest)
    advice = f"Choose one with --tensor NAME: {listed}." if names else "Check the file."
    raise file.refusal(f"has {len(names):,} matrices. {advice}")


def _write(file: BinaryIO, rows: Outgoing) -> None:
    count, dim = rows.shape
    # The name is the one that torch.nn.Embedding.load_state_dict expects.
    tensor = _Tensor(dtype="F32", shape=[count, dim], data_offsets=(0, 4 * count * dim))
    header = orjson.dumps({"weight": tensor.model_dump()})
    header += b" " * (-len(header) % 8)
    file.write(len(header).to_bytes(8, "little") + header)
    file.writelines(vectors.tobytes() for _, vectors in rows.blocks())


SAFETENSORS = Writer(_write, (".safetensors",), word_list=matrix_words.JSON)
