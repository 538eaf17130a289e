"""Finding the chunks of an HDF5 array that would crash the library if they were read."""

from contextlib import suppress
from itertools import product

import h5py

from ..errors import MALFORMED

CHECKSUM_BYTES = 4


def has_short_chunk(array: h5py.Dataset, rows: slice, least_bytes: int) -> bool:
    """Whether any chunk that holds those rows is stored in fewer bytes than that."""
    if not (chunks := array.chunks):
        return False
    corners = [range(0, side, step) for side, step in zip(array.shape, chunks, strict=True)]
    first, stop, _ = rows.indices(len(array))
    corners[0] = range(first - first % chunks[0], stop, chunks[0])
    # Asking for a chunk's size walks the whole index. Offering it too little room does not.
    too_little, stored = bytearray(least_bytes - 1), array.id
    for corner in product(*corners):
        with suppress(OSError, *MALFORMED):
            stored.read_direct_chunk(corner, out=too_little)
            return True
    return False
