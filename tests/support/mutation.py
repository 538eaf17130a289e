"""Seeded ways to corrupt a file, and a check that its reader reads it or refuses it in one line.

`LIDWATCH_MUTATIONS=20` tries twenty times as many cases, and traces their memory too, which is
slow. A failure names its case, and leaves the corrupted file in the test's folder.
"""

import faulthandler
import io
import json
import os
import re
import sys
import tracemalloc
import zipfile
from contextlib import contextmanager
from random import Random

import numpy as np

from lidwatch.core.utils.errors import LidwatchError

TIMES = int(os.environ.get("LIDWATCH_MUTATIONS", 1))
MAX_BYTES = 200_000_000 if TIMES > 1 else None
TIMEOUT_S = 120
NUMBERS = 0, -1, 0.5, 7, 1e-320, 4_999_999, 2**31, 2**63, -(10**30), 1e308, -1e308, 10**400
TEXTS = "", "x", "two\nlines", "a\0b", "../up", "=1+1", "\u0663", "\u00b2", "9" * 5000
CELLS = (
    *map(str, NUMBERS),
    *TEXTS,
    "nan",
    "inf",
    "1,5",
    "99:59",
    "9999-12-31 23:59:59",
    "0001-1-1 0:00",
)
VALUES = *NUMBERS, *TEXTS, "\ud800", np.nan, np.inf, None, True, [], {}, [[1]], {"a": 1}, "NESTED"


def in_bytes(content, random):
    """Overwrite, splice or cut bytes, often near the start, where formats declare sizes."""
    at = random.randrange(min(len(content), random.choice([700, len(content)])))
    size = random.choice([1, 1, 2, 4, 8, 300])
    head, tail, other = content[:at], content[at + size :], random.randrange(len(content))
    fills = random.randbytes(size), bytes(size), b"\xff" * size, b"\x7f" * size, b""
    spliced = head + content[other : other + 4 * size] + tail
    return random.choice([*(head + fill + tail for fill in fills), head, spliced])


def in_cells(content, random):
    """Replace a cell or a column, or drop, repeat or shorten a row."""
    mark = ";" if b";" in content else ","
    rows = [line.split(mark) for line in content.decode().splitlines()]
    at = random.choice([0, 1, len(rows) - 1, *random.choices(range(len(rows)), k=3)])
    row, cell = rows[at], f'"{random.choice(CELLS)}"'
    column = random.randrange(min(len(row), random.choice([6, len(row)])))
    if random.random() < 0.2:
        rows[at : at + 1] = random.choice([[], [row, row], [row[:column]]])
    else:
        for each in rows[1:] if random.random() < 0.2 else [row]:
            each[column : column + 1] = [cell]
    return "\n".join(mark.join(row) for row in rows).encode()


def in_json(content, random):
    """Drop or replace a value at any depth."""
    holder, key = (top := [json.loads(content)]), 0
    while isinstance(inner := holder[key], dict | list) and inner and random.random() < 0.9:
        holder, key = inner, random.choice([*inner] if type(inner) is dict else range(len(inner)))
    if holder is not top and random.random() < 0.15:
        del holder[key]
    else:
        holder[key] = random.choice(VALUES)
    depth = random.choice([50, 900, 100_000])
    return json.dumps(top[0]).replace('"NESTED"', "[" * depth + "]" * depth).encode()


def in_xml(content, random):
    """Replace an attribute's value or an element's text, or drop an empty element."""
    found = random.choice([*re.finditer(rb'(?<==")[^"]*|(?<=>)[^<\s][^<]*|<[^<]*/>', content)])
    value = random.choice([*CELLS, "<a>" * 5000 + "</a>" * 5000]).replace("\n", "&#10;")
    return content[: found.start()] + value.encode() + content[found.end() :]


def in_array(content, random):
    """Change a value, the type, the shape or the declared shape of an .npy file."""
    array, file = np.load(io.BytesIO(content)), io.BytesIO()
    if random.random() < 0.15:
        shape = random.choice([(10**9,), (10**12, 3), (-1,), (2**63, 0)])
        header = {"descr": array.dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        return file.getvalue() + array.tobytes()
    odd, flat = array.copy(), array.ravel()
    values = [np.nan, np.inf, 1e300, -1, 1e-320] if array.dtype.kind == "f" else [-7, 0, 2**31 - 1]
    with np.errstate(all="ignore"):
        odd.flat[random.randrange(odd.size)] = np.array(random.choice(values)).astype(odd.dtype)
        typed = array.astype(random.choice(["?", "i1", "u8", "f2", ">f8", "c8", "U3", "V4", "O"]))
    shapes = flat[:-1], flat[:0], flat[0], array[None], array[..., None], np.resize(flat, 3)
    np.save(file, random.choice([odd, odd, typed, random.choice(shapes)]))
    return file.getvalue()


def in_zip(content, random):
    """Corrupt or drop one member, and keep the archive itself valid."""
    parts = members(content)
    name = random.choice([*parts, *(name for name in parts if "json" in name or "sheet" in name)])
    name = "model.json" if "model.json" in parts and random.random() < 0.4 else name
    corrupt = {"json": in_json, "npy": in_array}.get(name.rpartition(".")[2], in_xml)
    parts[name] = random.choice([*[corrupt] * 5, in_bytes])(parts[name], random)
    if random.random() < 0.05:
        del parts[name]
    return zipped(parts)


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return file.getvalue()


@contextmanager
def bounded(max_bytes=MAX_BYTES):
    """Fail on a hang, or if Python and NumPy allocate over `max_bytes`."""
    faulthandler.dump_traceback_later(TIMEOUT_S, exit=True, file=sys.__stderr__)
    if max_bytes:
        tracemalloc.start()
    try:
        yield
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        faulthandler.cancel_dump_traceback_later()
        assert not max_bytes or peak < max_bytes, f"it took {peak / 1e6:,.0f} MB"


def refusal(read, max_bytes=MAX_BYTES):
    """Return the one-line message with which `read` refuses, or "" if it succeeds."""
    with bounded(max_bytes):
        try:
            read()
        except LidwatchError as error:
            assert str(error).isprintable(), "a refusal is one line of plain text"
            assert len(str(error)) < 1500, "a refusal is short"
            return str(error)
    return ""


def count_refusals(path, read, *ways, cases=30):
    """Corrupt the file in each of `cases` ways, and return how many times `read` refused it.

    `read` must accept the intact file. A refusal must be a `LidwatchError` that names the file.
    """
    whole, refusals = path.read_bytes(), 0
    read()
    for case in range(cases * TIMES):
        path.write_bytes(ways[case % len(ways)](whole, Random(f"{path.name} {case}")))
        try:
            if message := refusal(read):
                refusals += 1
                assert str(path.parent) in message, "a refusal names its file"
        except Exception as error:
            error.add_note(f"Case {case} of {path}")
            raise
    path.write_bytes(whole)
    return refusals
