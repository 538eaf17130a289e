"""A trained model as a file: a zip of plain arrays and a JSON card. Nothing in it can run."""

import hashlib
import json
import re
import zipfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .archive import ARCHIVE_ERRORS, Archive
from .errors import LidwatchError
from .files import atomic_write

MODEL_SUFFIX = ".lidmodel"
FORMAT, VERSION = "Lidwatch model", 1
CARD_MEMBER = "model.json"
MAX_BYTES, MAX_CARD_BYTES = 500_000_000, 1_000_000
ARRAY_MEMBER = re.compile(r"(\w+(?:\.\w+)*)\.npy", re.ASCII)
MAX_JSON_DEPTH = 8


@dataclass(frozen=True)
class ModelCard:
    name: str
    data: str
    """What it learned from, with credit and terms."""
    method: str
    """How it was made, and how its scores were measured."""
    scores: dict[str, float] = field(default_factory=dict)
    date: str = field(default_factory=lambda: date.today().isoformat())


@dataclass(frozen=True, eq=False)
class ModelFile:
    kind: str
    """Which class reads the settings and the arrays."""
    card: ModelCard
    arrays: dict[str, NDArray[Any]]
    settings: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        """The same for the same model, whatever its file is called."""
        digest = hashlib.sha256(json.dumps(self._about(), sort_keys=True).encode())
        for name in sorted(self.arrays):
            digest.update(np.ascontiguousarray(self.arrays[name]).tobytes())
        return digest.hexdigest()[:8]

    @property
    def key(self) -> str:
        """What the store and the command line call it. It is safe as a file name."""
        words = re.findall(r"[a-z0-9]+", self.card.name.lower())
        return f"{'-'.join(words)[:40] or 'model'}-{self.digest}"

    def member_arrays(self, number: int) -> dict[str, NDArray[Any]]:
        """The arrays of one member of an ensemble, as they were given to `numbered`."""
        prefix = f"{number}."
        own = (name for name in self.arrays if name.startswith(prefix))
        return {name.removeprefix(prefix): self.arrays[name] for name in own}

    def save(self, path: Path) -> None:
        with (
            atomic_write(path) as draft,
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            archive.writestr(CARD_MEMBER, json.dumps(self._about(), indent=2))
            for name, array in self.arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)

    @classmethod
    def load(cls, path: Path) -> "ModelFile":
        try:
            with Archive.open_checked(path, MAX_BYTES) as archive:
                return cls._read(archive, path)
        except ARCHIVE_ERRORS as error:
            raise LidwatchError(f"{path}: is damaged, or is not a {FORMAT}") from error

    @classmethod
    def _read(cls, archive: Archive, path: Path) -> "ModelFile":
        if archive.getinfo(CARD_MEMBER).file_size > MAX_CARD_BYTES:
            raise ValueError("the card is too long")
        about = json.loads(archive.read(CARD_MEMBER))
        if about["format"] != FORMAT or type(about["version"]) is not int or about["version"] < 1:
            raise ValueError("it is in no format of ours")
        if about["version"] > VERSION:
            raise LidwatchError(f"{path}: was written by a newer Lidwatch")
        _check_plain(about, MAX_JSON_DEPTH)
        arrays = {}
        for name in archive.namelist():
            if name != CARD_MEMBER:
                named = ARRAY_MEMBER.fullmatch(name)
                if not named or (array := archive.read_array(name)).dtype.kind not in "biuf":
                    raise ValueError(f"{name} is not an array of numbers")
                arrays[named[1]] = array
        texts = {key: str(about["card"][key]) for key in ("name", "data", "method", "date")}
        scores = {str(name): float(score) for name, score in about["card"]["scores"].items()}
        return cls(
            str(about["kind"]), ModelCard(**texts, scores=scores), arrays, dict(about["settings"])
        )

    def _about(self) -> dict[str, Any]:
        scores = {name: float(score) for name, score in self.card.scores.items()}
        return {
            "format": FORMAT,
            "version": VERSION,
            "kind": self.kind,
            "card": {**asdict(self.card), "scores": scores},
            "settings": self.settings,
        }


def pack_ensemble(parts: Iterable[dict[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    """The arrays of all the members of an ensemble, for one file."""
    return {f"{n}.{name}": array for n, part in enumerate(parts) for name, array in part.items()}


def _check_plain(value: object, depth: int) -> None:
    """What a model says is written into reviews and exports, so they must be able to hold it."""
    if isinstance(value, str):
        value.encode()  # JSON can spell half a character, which UTF-8 cannot.
    elif isinstance(value, dict | list):
        if not depth:
            raise ValueError("the card is nested too deeply")
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_plain(inner, depth - 1)
