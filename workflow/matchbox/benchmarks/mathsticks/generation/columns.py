"""Arrow columns built from buffers, because `pa.array` imports pandas, which costs a second."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from matchbox.benchmarks.mathsticks.generation.expansion import Texts


def numbers(values: ArrayLike, dtype: type[np.int8 | np.int16 | np.int32]) -> pa.Array:
    array = np.ascontiguousarray(values, dtype)
    return pa.Array.from_buffers(
        pa.from_numpy_dtype(dtype), len(array), [None, pa.py_buffer(array)]
    )


def blobs(values: Sequence[bytes]) -> pa.Array:
    return _binary([len(value) for value in values], b"".join(values))


def strings(values: Iterable[str]) -> pa.Array:
    return blobs([value.encode() for value in values]).view(pa.string())


def padded_strings(texts: Texts) -> pa.Array:
    padded = texts.view(np.uint8)
    return _binary(np.char.str_len(texts), padded[padded != 0].data).view(pa.string())


def lists(lengths: ArrayLike, values: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(_offsets(lengths), values)


def _binary(lengths: ArrayLike, data: bytes | memoryview) -> pa.Array:
    offsets = _offsets(lengths)
    buffers = [None, offsets.buffers()[1], pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


def _offsets(lengths: ArrayLike) -> pa.Array:
    return numbers(np.append(0, np.cumsum(lengths)), np.int32)
