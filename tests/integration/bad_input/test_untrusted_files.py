"""Files that try to fill the memory, run code, write elsewhere or reach a server."""

import io
import json
import os
import struct
import zipfile
import zlib
from fractions import Fraction

import h5py
import numpy as np
import openpyxl
import pytest
from support.frame_folders import frame_folder, opened, shown
from support.listener import listener
from support.mutation import bounded, members, refusal, zipped
from support.numbered_video import numbered_video
from support.stored_models import FORMATS

from lidwatch.core.exchange.exporting.conversion import convert_recording
from lidwatch.core.exchange.importing.reading import read_contents
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.training.impairment.reaction_tests import read_reaction_tests
from lidwatch.core.training.patches.patch_set import load_patch_split
from lidwatch.core.utils.jobs import finish
from lidwatch.core.utils.tables.reader import read_table

LITTLE = 10_000_000
FILLING = b" " * 3 * LITTLE


def model_parts(name="retrained"):
    return members((FORMATS[-1] / f"{name}.lidmodel").read_bytes())


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def workbook_parts():
    book = openpyxl.Workbook()
    book.active.append(["a"])
    book.save(file := io.BytesIO())
    return members(file.getvalue())


ARCHIVES = {
    "a.lidmodel": (model_parts, "model.json", lambda path: ModelStore().import_file(path)),
    "a.xlsx": (workbook_parts, "xl/styles.xml", lambda path: read_table(path, bool)),
    "a.npz": (dict, "images.npy", load_patch_split),
}


@pytest.mark.parametrize("how", ["declared", "understated", "bzip2"])
@pytest.mark.parametrize("name", ARCHIVES)
def test_a_zip_bomb_is_not_unpacked(tmp_path, name, how):
    parts, member, read = ARCHIVES[name]
    method = zipfile.ZIP_BZIP2 if how == "bzip2" else zipfile.ZIP_DEFLATED
    content = zipped(parts() | {member: FILLING}, method)
    if how != "declared":
        content = content.replace(struct.pack("<I", len(FILLING)), struct.pack("<I", 99))
    (path := tmp_path / name).write_bytes(content)
    assert name in refusal(lambda: read(path), LITTLE)


@pytest.mark.parametrize("checksummed_bytes", [99, 100])
def test_a_workbook_bomb_with_a_forged_checksum_is_not_unpacked(tmp_path, checksummed_bytes):
    content = zipped(workbook_parts() | {"xl/styles.xml": FILLING}, zipfile.ZIP_DEFLATED)
    forged_checksum = zlib.crc32(FILLING[:checksummed_bytes])
    for real, forged in (len(FILLING), 99), (zlib.crc32(FILLING), forged_checksum):
        content = content.replace(struct.pack("<I", real), struct.pack("<I", forged))
    (path := tmp_path / "a.xlsx").write_bytes(content)
    assert "damaged" in refusal(lambda: read_table(path, bool), LITTLE)


@pytest.mark.parametrize(("name", "member"), [("a.lidmodel", "weights"), ("a.npz", "images")])
def test_no_room_is_made_for_what_an_array_only_declares(tmp_path, name, member):
    parts, _, read = ARCHIVES[name]
    boast = npy(np.zeros(1)).replace(b"(1,), }        ", b"(100000000,), }")
    (path := tmp_path / name).write_bytes(zipped(parts() | {f"{member}.npy": boast}))
    assert "damaged" in refusal(lambda: read(path), LITTLE)


def test_a_long_cell_that_is_nearly_a_number_is_refused(tmp_path):
    """A pattern that backtracks would take minutes over each."""
    (path := tmp_path / "a.csv").write_text("time_s,kss\n" + f"{'9' * 130_000}x,1\n" * 5)
    assert "not a number" in refusal(lambda: finish(read_contents(path)))


def test_arrays_that_would_broadcast_to_gigabytes_make_no_model(tmp_path):
    parts = model_parts("impairment-gsvm") | {"0.bias.npy": npy(np.zeros((3, 1, 1)))}
    (path := tmp_path / "a.lidmodel").write_bytes(zipped(parts))
    assert "damaged" in refusal(lambda: ModelStore().import_file(path))
    parts = model_parts("impairment-mlp4") | {"0.bias1.npy": npy(np.zeros((5000, 1, 1)))}
    parts |= {
        "0.weights1.npy": npy(np.zeros((len(np.load(io.BytesIO(parts["0.bias0.npy"]))), 5000)))
    }
    path.write_bytes(zipped(parts))
    assert "damaged" in refusal(lambda: ModelStore().import_file(path), LITTLE)


class Marker:
    """Unpickling it makes a folder."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize(("name", "member"), [("a.lidmodel", "weights"), ("a.npz", "images")])
def test_nothing_is_unpickled(tmp_path, name, member):
    parts, _, read = ARCHIVES[name]
    pickled = npy(np.array([Marker(tmp_path / "ran")]))
    (path := tmp_path / name).write_bytes(zipped(parts() | {f"{member}.npy": pickled}))
    assert "damaged" in refusal(lambda: read(path))
    assert not (tmp_path / "ran").exists()
    np.load(io.BytesIO(pickled), allow_pickle=True)
    assert (tmp_path / "ran").exists(), "a careless reader would have run it"


@pytest.mark.parametrize("away", ["../../away", "..\\..\\away", "{}/away", "os.system"])
@pytest.mark.parametrize("field", ["member", "name", "kind"])
def test_no_name_in_a_model_leads_out_of_the_store(tmp_path, field, away):
    parts, away = model_parts(), away.format(tmp_path)
    about = json.loads(parts["model.json"])
    if field == "member":
        parts[f"{away}.npy"] = parts["weights.npy"]
    else:
        (about if field == "kind" else about["card"])[field] = away
    (path := tmp_path / "a.lidmodel").write_bytes(zipped(parts | {"model.json": json.dumps(about)}))
    store, before = ModelStore(tmp_path / "data" / "models"), tree(tmp_path)
    refused = refusal(lambda: store.import_file(path))
    assert bool(refused) == (field == "kind" or (field == "member" and away != "os.system"))
    written = tree(tmp_path).keys() - before.keys()
    assert [file.parent for file in written] == ([] if refused else [store.folder])


PLAYLISTS = {
    "hls": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{}/a.ts\n#EXT-X-ENDLIST\n",
    "concat": "ffconcat version 1.0\nfile http://{}/a.ts\n",
    "dash": '<MPD profiles="urn:mpeg:dash:profile:isoff-live:2011"><BaseURL>http://{}/</BaseURL>',
    "drive": '{{"parts": ["http://{}/a.mp4"]}}',
    "drive of a playlist": '{{"parts": ["list.m3u8"]}}',
}


@pytest.mark.parametrize("kind", PLAYLISTS)
def test_a_playlist_reaches_no_server_and_writes_nothing(tmp_path, kind):
    with listener() as (address, callers):
        (tmp_path / "list.m3u8").write_text(PLAYLISTS["hls"].format(address))
        for name in ["a.drive"] if "drive" in kind else ["a.m3u8", "a.mp4", "a.mpd"]:
            (path := tmp_path / name).write_text(PLAYLISTS[kind].format(address))
            before = tree(tmp_path)
            assert refusal(lambda path=path: opened(path))
            assert tree(tmp_path) == before
    assert not callers


def test_xml_fetches_no_entity(tmp_path):
    with listener() as (address, callers):
        entity = f'<!DOCTYPE a [<!ENTITY e SYSTEM "http://{address}/">]><a>&e;</a>'
        (tmp_path / "a.eaf").write_text(entity)
        (tmp_path / "a.xlsx").write_bytes(zipped(workbook_parts() | {"xl/workbook.xml": entity}))
        for path in tmp_path.iterdir():
            assert path.name in refusal(lambda path=path: finish(read_contents(path)))
    assert not callers


@pytest.mark.parametrize("share", ["//127.0.0.1/s", "\\\\127.0.0.1\\s", "\\??\\UNC\\127.0.0.1\\s"])
def test_no_file_names_a_share(tmp_path, share):
    (drive := tmp_path / "a.drive").write_text(json.dumps({"parts": [f"{share}/a.mp4"]}))
    assert "not a relative path" in refusal(lambda: opened(drive))
    (tests := tmp_path / "tests.csv").write_text(f"person,log\nann,{share}/a.csv\n")
    assert "not a local path" in refusal(lambda: read_reaction_tests(tests))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no pipes among its files")
@pytest.mark.parametrize("name", ["a.mp4", "a.h5", "a.drive", "a.csv", "a.eaf", "a.lidmodel"])
def test_a_pipe_is_not_waited_for(tmp_path, name):
    os.mkfifo(path := tmp_path / name)
    labels = dict.fromkeys((".csv", ".eaf"), lambda path: finish(read_contents(path)))
    read = {**labels, ".lidmodel": ModelStore().import_file}.get(path.suffix, opened)
    assert "a pipe" in refusal(lambda: read(path))


def test_a_drive_cannot_repeat_a_part_without_end(tmp_path):
    numbered_video(tmp_path / "a.mp4", 2)
    (path := tmp_path / "a.drive").write_text(json.dumps({"parts": ["a.mp4"] * 100_000}))
    assert "parts at most" in refusal(lambda: opened(path))


def test_hdf5_that_declares_huge_images_is_refused(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file.create_dataset("images", (2, 16_000, 16_000, 3), np.uint16, chunks=(1, 64, 64, 3))
    entries = [{"image_id": number, "timestamp": number / 30} for number in range(2)]
    path.with_suffix(".json").write_text(json.dumps(entries))
    assert "megapixels" in refusal(lambda: opened(path), LITTLE)


def test_hdf5_text_of_variable_length_is_not_read(tmp_path):
    """With this wrong size in its heap, the HDF5 library would loop for ever."""
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file.attrs["creation_time"] = "2024-03-31T14:05:30"
        file["images"] = np.zeros((2, 8, 8), np.uint8)
    content = bytearray(path.read_bytes())
    content[content.index(b"GCOL") + 24] = 255
    path.write_bytes(content)
    entries = [{"image_id": number, "timestamp": number / 30} for number in range(2)]
    path.with_suffix(".json").write_text(json.dumps(entries))
    with bounded():
        assert "no clock time" in opened(path).warnings[0]


def test_an_hdf5_chunk_too_short_for_its_checksum_is_a_black_frame(tmp_path):
    finish(
        convert_recording(
            opened(frame_folder(tmp_path / "frames", 3), 30), path := tmp_path / "a.h5"
        )
    )
    with h5py.File(path, "r+") as file:
        file["images"].id.write_direct_chunk((1, 0, 0), b"ab")
    assert shown(opened(path)) == [0, 0, 2]


def test_an_image_that_unpacks_to_a_huge_one_is_not_decoded(tmp_path):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIB4x", 8000, 8000, 1)
    chunks = header, b"IDAT" + zlib.compress(bytes(1001 * 8000)), b"IEND"
    path = frame_folder(tmp_path, 3, name="{}.png") / "1.png"
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))
    with bounded(LITTLE):
        assert shown(opened(tmp_path, 30)) == [0, 0, 2]
    assert "over the limit of 36 megapixels" in refusal(lambda: opened(path))


def test_absurd_pixels_and_times_in_a_video(tmp_path):
    def stretch(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(250)

    assert opened(numbered_video(tmp_path / "wide.mp4", 2, prepare=stretch)).width == 128
    path = numbered_video(tmp_path / "long.mkv", times=[0, 0.04, 0.08, 10**6], codec="ffv1")
    assert "over a week" in refusal(lambda: opened(path))
