"""Save and load trained models as zip files of plain arrays and JSON, which cannot run code."""

import hashlib
import json
import re
import zipfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from .archive import ARCHIVE_ERRORS, Archive
from .errors import LidwatchError
from .files import atomic_write

MODEL_SUFFIX = ".lidmodel"
FORMAT, VERSION = "Lidwatch model", 1
MANIFEST_MEMBER = "model.json"
MAX_BYTES, MAX_MANIFEST_BYTES = 500_000_000, 1_000_000
ARRAY_MEMBER = re.compile(r"(\w+(?:\.\w+)*)\.npy", re.ASCII)
MAX_JSON_DEPTH = 8


@dataclass(frozen=True)
class ModelCard:
    """The description that is stored with a model: its training data, method and scores."""

    name: str
    data: str
    """The training data, with credit and terms of use."""
    method: str
    """How the model was trained, and how its scores were measured."""
    scores: dict[str, float] = field(default_factory=dict)
    date: str = field(default_factory=lambda: date.today().isoformat())


class _Header(msgspec.Struct):
    """The part of `model.json` that every version of the format has."""

    format: str
    version: Annotated[int, msgspec.Meta(ge=1)]


class _Manifest(_Header):
    """The contents of `model.json` in format 1."""

    kind: str
    card: ModelCard
    settings: dict[str, Any]


@dataclass(frozen=True, eq=False)
class ModelFile:
    """The contents of a `.lidmodel` file: a card, numeric arrays and JSON settings."""

    kind: str
    """Names the class that interprets the settings and the arrays."""
    card: ModelCard
    arrays: dict[str, NDArray[Any]]
    settings: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        """A short hash of the contents, which does not depend on the file's name."""
        digest = hashlib.sha256(json.dumps(self._manifest(), sort_keys=True).encode())
        for name in sorted(self.arrays):
            digest.update(np.ascontiguousarray(self.arrays[name]).tobytes())
        return digest.hexdigest()[:8]

    @property
    def key(self) -> str:
        """The model's id in the store and on the command line. It is safe as a file name."""
        words = re.findall(r"[a-z0-9]+", self.card.name.lower())
        return f"{'-'.join(words)[:40] or 'model'}-{self.digest}"

    def member_arrays(self, number: int) -> dict[str, NDArray[Any]]:
        """Return the arrays of one member of an ensemble, as they were given to `pack_ensemble`."""
        prefix = f"{number}."
        names = (name for name in self.arrays if name.startswith(prefix))
        return {name.removeprefix(prefix): self.arrays[name] for name in names}

    def save(self, path: Path) -> None:
        with atomic_write(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as file:
            file.writestr(MANIFEST_MEMBER, json.dumps(self._manifest(), indent=2))
            for name, array in self.arrays.items():
                with file.open(f"{name}.npy", "w") as member:
                    np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model file, or raise `LidwatchError` if it is damaged, too large or too new."""
        try:
            with Archive.open_checked(path, MAX_BYTES) as archive:
                manifest = _read_manifest(archive, path)
                return cls(manifest.kind, manifest.card, _read_arrays(archive), manifest.settings)
        except ARCHIVE_ERRORS as error:
            raise LidwatchError(f"{path}: is damaged, or is not a {FORMAT}") from error

    def _manifest(self) -> dict[str, Any]:
        scores = {name: float(score) for name, score in self.card.scores.items()}
        return {
            "format": FORMAT,
            "version": VERSION,
            "kind": self.kind,
            "card": {**asdict(self.card), "scores": scores},
            "settings": self.settings,
        }


def pack_ensemble(members: Iterable[dict[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    """Merge the arrays of an ensemble's members, prefixing each name with its member's number."""
    return {f"{n}.{name}": array for n, each in enumerate(members) for name, array in each.items()}


def _read_manifest(archive: Archive, path: Path) -> _Manifest:
    if archive.getinfo(MANIFEST_MEMBER).file_size > MAX_MANIFEST_BYTES:
        raise ValueError("the manifest is too long")
    parsed = json.loads(archive.read(MANIFEST_MEMBER))  # msgspec's parser refuses a score of NaN.
    header = msgspec.convert(parsed, _Header)
    if header.format != FORMAT:
        raise ValueError("it is in another format")
    if header.version > VERSION:
        raise LidwatchError(f"{path}: was written by a newer Lidwatch; upgrade to open it")
    _check_storable(parsed, MAX_JSON_DEPTH)
    manifest = msgspec.convert(parsed, _Manifest)
    if "date" not in parsed["card"]:  # The default, today, would change the key every day.
        raise ValueError("the card has no date")
    return manifest


def _read_arrays(archive: Archive) -> dict[str, NDArray[Any]]:
    arrays = {}
    for name in archive.namelist():
        if name != MANIFEST_MEMBER:
            match = ARRAY_MEMBER.fullmatch(name)
            if not match or (array := archive.read_array(name)).dtype.kind not in "biuf":
                raise ValueError(f"{name} is not an array of numbers")
            arrays[match[1]] = array
    return arrays


def _check_storable(value: object, depth: int) -> None:
    """Raise `ValueError` for JSON that could not be copied into reviews and exports."""
    if isinstance(value, str):
        value.encode()  # JSON can hold a lone surrogate, which UTF-8 cannot.
    elif isinstance(value, dict | list):
        if not depth:
            raise ValueError("the manifest is nested too deeply")
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_storable(inner, depth - 1)
