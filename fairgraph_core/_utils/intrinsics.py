"""What Numba's loops cannot say, in LLVM. It makes a sparse product several times quicker."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from fairgraph_core._utils.arrays import LINE

LANES = LINE // 4
"""The float32 values in a cache line."""

# Callers leave out the typing context, which Numba's annotations do not know.
intrinsic: Any = extending.intrinsic


@intrinsic
def prefetch(typing_context: Any, address: Any, size: Any) -> Any:
    """Ask for `size` bytes at an address to be brought into the cache, without waiting for them."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, second_level, is_data = flag(0), flag(2), flag(1)
        address, size = arguments
        line = size.type(LINE)
        first, end = builder.and_(address, builder.neg(line)), builder.add(address, size)
        with cgutils.for_range_slice(builder, first, end, line) as (place, _):
            builder.call(
                function, [builder.inttoptr(place, pointer), for_reading, second_level, is_data]
            )

    return types.void(types.intp, types.intp), emit


def _sum_of_rows(lanes: int, precision: Any) -> Any:
    @intrinsic
    def sum_rows(
        typing_context: Any, rows: Any, weights: Any, start: Any, end: Any, source: Any,
        stride: Any, target: Any,
    ) -> Any:  # fmt: skip
        """Store at `target` the sum, from start to end, of weights[i] × row rows[i] of `source`.

        The sum stays in registers, where Numba's own vectoriser gives up on rows this short.
        """

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            start, end, source, stride, target = arguments[2:]
            row_data, weight_data = (
                context.make_array(kind)(context, builder, array).data
                for kind, array in zip(signature.args[:2], arguments[:2], strict=True)
            )
            vector, wide = (ir.VectorType(kind(), lanes) for kind in (ir.FloatType, precision))
            zeros, first_lane = wide(None), ir.VectorType(ir.IntType(32), lanes)(None)
            total = cgutils.alloca_once_value(builder, zeros)
            with cgutils.for_range_slice(builder, start, end, start.type(1)) as (entry, _):
                row = builder.load(builder.gep(row_data, [entry]))
                offset = builder.mul(context.cast(builder, row, rows.dtype, types.intp), stride)
                weight = builder.fpext(
                    builder.load(builder.gep(weight_data, [entry])), wide.element
                )
                weight = builder.insert_element(zeros, weight, ir.IntType(32)(0))
                weight = builder.shuffle_vector(weight, zeros, first_lane)
                values = builder.fpext(_load(builder, builder.add(source, offset), vector), wide)
                term = builder.fmul(weight, values, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
            place = builder.inttoptr(target, vector.as_pointer())
            builder.store(builder.fptrunc(builder.load(total), vector), place, align=4)

        return types.void(rows, weights, *[types.intp] * 5), emit

    return sum_rows


sum_one_line, sum_two_lines = (_sum_of_rows(lines * LANES, ir.FloatType) for lines in (1, 2))
sum_one_line_exactly = _sum_of_rows(LANES, ir.DoubleType)


@intrinsic
def dot(typing_context: Any, first: Any, second: Any, size: Any) -> Any:
    """The dot product of the float32 values in `size` bytes, whole lines, at two addresses."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        *addresses, size = arguments
        vector = ir.VectorType(ir.FloatType(), LANES)
        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range_slice(builder, size.type(0), size, size.type(LINE)) as (offset, _):
            factors = (_load(builder, builder.add(each, offset), vector) for each in addresses)
            builder.store(builder.fadd(builder.load(total), builder.fmul(*factors)), total)
        kind = ir.FunctionType(vector.element, [vector.element, vector])
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add_up, [vector.element(0), builder.load(total)], fastmath=("fast",))

    return types.float32(*[types.intp] * 3), emit


def _load(builder: Any, address: Any, vector: Any) -> Any:
    return builder.load(builder.inttoptr(address, vector.as_pointer()), align=4)


@intrinsic
def count_bits(typing_context: Any, words: Any, start: Any, end: Any, counts: Any) -> Any:
    """Add to 32 int32 `counts` how often each bit is set among the uint32 words[start:end]."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _, start, end, _ = arguments
        word_data, count_data = (
            context.make_array(signature.args[at])(context, builder, arguments[at]).data
            for at in (0, 3)
        )
        vector, bits = (ir.VectorType(ir.IntType(size), 32) for size in (32, 1))
        place = builder.bitcast(count_data, vector.as_pointer())
        total = cgutils.alloca_once_value(builder, builder.load(place, align=4))
        with cgutils.for_range_slice(builder, start, end, start.type(1)) as (at, _):
            word = builder.bitcast(builder.load(builder.gep(word_data, [at])), bits)
            builder.store(builder.add(builder.load(total), builder.zext(word, vector)), total)
        builder.store(builder.load(total), place, align=4)

    return types.void(words, types.intp, types.intp, counts), emit
