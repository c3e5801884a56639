"""Two things that Numba's loops cannot say, in LLVM. They halve a large product's time."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 8
"""How many float32 values `sum_rows` takes from each row."""

_CACHE_LINE = 64
# Callers leave out the typing context, which Numba's annotations do not know.
intrinsic: Any = extending.intrinsic


@intrinsic
def prefetch(typing_context: Any, address: Any, size: Any) -> Any:
    """Ask for `size` bytes at an address to be brought into the cache, without waiting for them."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = flag(0), flag(3), flag(1)
        address, size = arguments
        line = size.type(_CACHE_LINE)
        first, end = builder.and_(address, builder.neg(line)), builder.add(address, size)
        with cgutils.for_range_slice(builder, first, end, line) as (place, _):
            builder.call(
                function, [builder.inttoptr(place, pointer), for_reading, keep_close, is_data]
            )

    return types.void(types.intp, types.intp), emit


@intrinsic
def sum_rows(
    typing_context: Any,
    rows: Any,
    weights: Any,
    start: Any,
    end: Any,
    source: Any,
    stride: Any,
    target: Any,
) -> Any:
    """Store at `target` the sum, for i from start to end, of weights[i] × row rows[i] of `source`.

    The sum stays in one register. Numba's own vectoriser gives up on rows this short.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start, end, source, stride, target = arguments[2:]
        row_data, weight_data = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args[:2], arguments[:2], strict=True)
        )
        vector = ir.VectorType(ir.FloatType(), LANES)
        zeros, first_lane = vector(None), ir.VectorType(ir.IntType(32), LANES)(None)
        total = cgutils.alloca_once_value(builder, zeros)
        with cgutils.for_range_slice(builder, start, end, start.type(1)) as (entry, _):
            row = builder.load(builder.gep(row_data, [entry]))
            offset = builder.mul(context.cast(builder, row, rows.dtype, types.intp), stride)
            address = builder.inttoptr(builder.add(source, offset), vector.as_pointer())
            weight = builder.load(builder.gep(weight_data, [entry]))
            weight = builder.insert_element(zeros, weight, ir.IntType(32)(0))
            weight = builder.shuffle_vector(weight, zeros, first_lane)
            term = builder.fmul(weight, builder.load(address, align=4))
            builder.store(builder.fadd(builder.load(total), term), total)
        builder.store(builder.load(total), builder.inttoptr(target, vector.as_pointer()), align=4)

    return types.void(rows, weights, *[types.intp] * 5), emit
