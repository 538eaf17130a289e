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


def test_a_file_may_lack_an_optional_array_but_not_a_required_one(tmp_path):
    FORMAT.write(path := tmp_path / "a.h5", {"ear": np.arange(3)}, {})
    with FORMAT.open(path) as stored:
        assert stored.read("ear", slice(1, 3)).tolist() == [1, 2]
        assert "newer" not in stored
    with pytest.raises(DamagedFileError), FORMAT.open(path) as stored:
        stored.read("newer")


def test_an_array_that_links_to_another_file_is_damage(tmp_path):
    FORMAT.write(other := tmp_path / "other.h5", {"ear": np.arange(3)}, {})
    FORMAT.write(path := tmp_path / "a.h5", {}, {})
    with h5py.File(path, "r+") as file:
        file["ear"] = h5py.ExternalLink(str(other), "ear")
    with pytest.raises(DamagedFileError), FORMAT.open(path) as stored:
        stored.read("ear")


def test_a_bug_in_a_reader_is_not_reported_as_damage(tmp_path):
    FORMAT.write(path := tmp_path / "a.h5", {}, {})
    with pytest.raises(AttributeError), FORMAT.open(path) as stored:
        stored.misspelt()
