import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from lidwatch.core.exchange.csv_file import table_paths, write_table
from lidwatch.core.utils import files
from lidwatch.core.utils.errors import LidwatchError


def held_open(monkeypatch, path, tries):
    """As Windows behaves while a reader has the file open."""
    refusals = iter(range(tries))

    def refusing(change):
        def attempt(*paths, **options):
            if path in paths and next(refusals, None) is not None:
                raise PermissionError(13, "The process cannot access the file")
            return change(*paths, **options)

        return attempt

    for name in "replace", "unlink":
        monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))


def test_a_reader_is_waited_for(tmp_path, monkeypatch):
    held_open(monkeypatch, path := tmp_path / "signals.h5", 3)
    with files.atomic_write(path) as draft:
        draft.write_text("new")
    assert path.read_text() == "new"


def test_a_table_that_stays_open_keeps_its_own_provenance(tmp_path, monkeypatch):
    write_table(path := tmp_path / "events.csv", ["old"], [], {"of": "old"})
    held_open(monkeypatch, path, 10**6)
    monkeypatch.setattr(files, "RETRY_FOR_S", 0.05)
    with pytest.raises(LidwatchError, match=r"events\.csv: .* open in another program"):
        write_table(path, ["new"], [], {"of": "new"})
    assert sorted(tmp_path.iterdir()) == table_paths(path)
    assert all("old" in each.read_text() for each in table_paths(path))


def test_the_old_files_stay_until_the_new_ones_are_in_place(tmp_path, monkeypatch):
    write_table(path := tmp_path / "events.csv", ["old"], [], {"of": "old"})
    move, seen = files.move, []

    def watched(*paths):
        seen.append(["new" in each.read_text() for each in table_paths(path)])
        move(*paths)

    monkeypatch.setattr(files, "move", watched)
    write_table(path, ["new"], [], {"of": "new"})
    assert seen == [[False, False], [False, True]]
    assert sorted(tmp_path.iterdir()) == table_paths(path)


def test_on_macos_the_file_and_its_folder_are_synced_fully(tmp_path, monkeypatch):
    synced = []
    fcntl = SimpleNamespace(
        F_FULLFSYNC=51, fcntl=lambda file, request: synced.append((os.fstat(file).st_ino, request))
    )
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    with files.atomic_write(path := tmp_path / "a.csv") as draft:
        draft.write_text("new")
    assert synced[0] == (path.stat().st_ino, 51)
    assert os.name == "nt" or synced[1] == (tmp_path.stat().st_ino, 51)


def test_only_abandoned_drafts_are_swept(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    scratch = files.scratch_folder()
    old, live = (files._draft_path(tmp_path / "a.csv") for _ in range(2))
    for path in old, live, (own := tmp_path / ".notes.part"), Path(scratch.name, "sheet"):
        path.touch()
    for path in old, own, scratch.name:
        os.utime(path, (0, time.time() - files.ABANDONED_AFTER_S - 1))
    with files.atomic_write(tmp_path / "a.csv") as draft:
        draft.touch()
        assert not list(tmp_path.glob("*.csv"))
    assert set(tmp_path.iterdir()) == {live, own, tmp_path / "a.csv"}
    scratch.cleanup()
