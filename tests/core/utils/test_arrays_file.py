import h5py
import numpy as np
import pytest

from lidwatch.core.utils.arrays_file import CHUNK_ROWS, ArraysFormat, DamagedFileError

FORMAT = ArraysFormat("test", version=1)


@pytest.mark.parametrize("kept_bytes", [2, 8])
@pytest.mark.parametrize("rows", [slice(None), slice(CHUNK_ROWS, None), slice(5, CHUNK_ROWS + 1)])
def test_a_chunk_that_is_cut_short_is_damage_and_no_crash(tmp_path, rows, kept_bytes):
    FORMAT.write(path := tmp_path / "a.h5", {"ear": np.ones(CHUNK_ROWS + 1, np.uint8)}, {})
    with h5py.File(path, "r+") as file:
        file["ear"].id.write_direct_chunk((CHUNK_ROWS,), bytes(kept_bytes))
    with FORMAT.open(path) as stored:
        assert stored.read("ear", slice(CHUNK_ROWS)).sum() == CHUNK_ROWS
    with pytest.raises(DamagedFileError), FORMAT.open(path) as stored:
        stored.read("ear", rows)
