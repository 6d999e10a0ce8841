"""Vectors of float32 that live in registers, for use inside kernels.

They are generic LLVM vectors, which the jit lowers to whatever the processor has. They take
+, -, * and /, also with a number, and a * b + c becomes one fused instruction.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_model

from firth.arrays import Floats

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2]
LANES = 16 if "+avx512f" in _FEATURES else 8
LINE = 16  # Floats in a cache line.

Lanes: TypeAlias = Any
"""LANES floats; the type exists only in compiled code."""

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)

_LanesType: Any = type("LanesType", (types.Type,), {"__module__": __name__})
LanesType = _LanesType  # Numba's cache finds the class by this name.
_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def padded_zeros(rows: int, dim: int) -> Floats:
    """Return a matrix whose rows are whole vectors, and which starts on a cache line."""
    width = -(-dim // LANES) * LANES
    memory = np.zeros(rows * width + LINE, np.float32)
    start = -memory.ctypes.data // 4 % LINE
    return memory[start : start + rows * width].reshape(rows, width)


def _instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's `intrinsic`: the function gets types, and returns a signature and a generator."""
    compiled: Callable[..., Any] = intrinsic(typer)
    return compiled


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    """Point at matrix[row, column], for a matrix in C order."""
    matrix = context.make_array(kinds[0])(context, builder, values[0])
    row, column = (context.cast(builder, values[i], kinds[i], types.intp) for i in (1, 2))
    start = builder.gep(matrix.data, [builder.mul(row, builder.extract_value(matrix.shape, 1))])
    return builder.bitcast(builder.gep(start, [column]), _VECTOR.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(_INTS, picks))


def _spread(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Return a vector as it is, or a number in every lane."""
    if kind == _lanes:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(_VECTOR, None), number, _INT(0))
    return _shuffle(builder, first, first, [0] * LANES)


@_instruction
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values), align=4)

    return _lanes(matrix, row, column), generate


@_instruction
def store(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature.args, values), align=4)

    return types.void(matrix, row, column, vector), generate


@_instruction
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start to fetch one cache line, which is about to be written."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        line = builder.bitcast(
            _address(context, builder, signature.args, values), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [line.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [line, _INT(1), _INT(3), _INT(1)])

    return types.void(matrix, row, column), generate


@_instruction
def spread(_: Any, number: Any) -> Any:
    """Put a number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, number, values[0])

    return _lanes(number), generate


@_instruction
def registers(_: Any, template: Any) -> Any:
    """Return zeroed vectors: two for each item of a tuple, rounded up to a multiple of LANES.

    A tuple's length is known to the compiler. It unrolls the loops over these vectors, keeps them
    in registers, and drops those that are never used.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count = -(-2 * len(template) // LANES) * LANES
        block = cgutils.alloca_once(builder, ir.ArrayType(_VECTOR, count), zfill=True)
        return builder.bitcast(block, _VECTOR.as_pointer())

    return types.CPointer(_lanes)(template), generate


@_instruction
def held(_: Any, array: Any, template: Any) -> Any:
    """Return an array's first items, one for each of a tuple's. No store can then change them."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        items = [builder.load(builder.gep(data, [_INT(i)])) for i in range(len(template))]
        return context.make_tuple(builder, signature.return_type, items)

    return types.UniTuple(array.dtype, len(template))(array, template), generate


@_instruction
def totals(_: Any, vectors: Any, start: Any) -> Any:
    """Return a vector whose lane i is the sum of the lanes of vectors[start + i]."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.gep(values[0], [values[1]])
        level = [builder.load(builder.gep(first, [_INT(i)])) for i in range(LANES)]
        while span := len(level) // 2:
            # Fold two vectors into one, in which they take turns every `span` lanes. Begun with
            # neighbouring lanes, this would compile to horizontal additions, which are slow.
            own = [i + LANES * bool(i & span) for i in range(LANES)]
            level = [
                builder.fadd(
                    _shuffle(builder, a, b, own), _shuffle(builder, a, b, [i ^ span for i in own])
                )
                for a, b in zip(level[:span], level[span:], strict=True)
            ]
        return level[0]

    return _lanes(vectors, start), generate


@_instruction
def total(_: Any, vector: Any) -> Any:
    """Sum the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums, span = values[0], LANES
        while span := span // 2:
            swapped = _shuffle(builder, sums, sums, [i ^ span for i in range(LANES)])
            sums = builder.fadd(sums, swapped)
        return builder.extract_element(sums, _INT(0))

    return types.float32(vector), generate


def _lanewise(build: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    """Make an instruction of two operands, each a vector or a number."""

    @_instruction
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(signature.args, values, strict=True)
            return build(builder, *(_spread(context, builder, *pair) for pair in pairs))

        return _lanes(left, right), generate

    return apply


def _times_power_of_two(builder: Any, value: Any, exponent: Any) -> Any:
    shift = builder.shl(builder.fptosi(exponent, _INTS), ir.Constant(_INTS, [23] * LANES))
    return builder.bitcast(builder.add(builder.bitcast(value, _INTS), shift), _VECTOR)


maximum = _lanewise(lambda build, a, b: build.select(build.fcmp_ordered(">", a, b), a, b))
"""The larger in each lane, or the second where either is NaN."""
ldexp = _lanewise(_times_power_of_two)
"""a * 2**b, for whole numbers b that keep the result a normal float."""


def _define(name: str, *operators: Any) -> None:
    apply = _lanewise(lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"]))

    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba compares the signatures.
        return (lambda left, right: apply(left, right)) if _lanes in (left, right) else None

    for symbol in operators:
        overload(symbol, jit_options={"forceinline": True})(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv)
