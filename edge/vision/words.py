"""What numba has no way to say: reading several bytes at once, prefetching, and room on the stack.

Boards and hosts are little-endian.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from edge.jit import step

_CACHE_LINE = 64


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    offset = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, cgutils.voidptr_t), [offset])


def _reader(kind: Any) -> Any:
    @intrinsic
    def read(_typing: Any, array: Any, offset: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pointer = ir.IntType(kind.bitwidth).as_pointer()
            return builder.load(builder.bitcast(_address(context, builder, signature, args), pointer), align=1)

        return kind(array, offset), generate

    return read


# Each takes a contiguous array and an offset in bytes.
four_bytes, eight_bytes = _reader(types.int32), _reader(types.int64)


@intrinsic
def put_eight(_typing: Any, array: Any, offset: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(
            args[2], builder.bitcast(_address(context, builder, signature, args), args[2].type.as_pointer()), 1
        )

    return types.void(array, offset, types.int64), generate


@intrinsic
def _prefetch(_typing: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [_address(context, builder, signature, args), number(0), number(3), number(1)])

    return types.void(array, offset), generate


@step
def fetch_ahead(array: Any, first: int, end: int) -> None:
    """Ask for some bytes to be brought into the cache. A new frame is in none, and waiting line by line is slow."""
    for offset in range(first, end + _CACHE_LINE - 1, _CACHE_LINE):
        _prefetch(array, offset)


@intrinsic(prefer_literal=True)
def on_stack(_typing: Any, count: Any, kind: Any) -> Any:
    """Return an array of a constant length, which lasts until the kernel returns."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, item = context.make_array(signature.return_type)(context, builder), context.get_data_type(kind.dtype)
        length, size = (context.get_constant(types.intp, n) for n in (count.literal_value, kind.dtype.bitwidth // 8))
        data = cgutils.alloca_once(builder, item, count.literal_value)
        context.populate_array(array, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return (kind.dtype[::1](count, kind), generate) if isinstance(count, types.IntegerLiteral) else None
