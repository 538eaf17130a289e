"""A trained model as a file: a zip of plain arrays and a JSON card. Nothing in it can run."""

import hashlib
import json
import re
import zipfile
import zlib
from dataclasses import asdict, dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import LidwatchError, explained
from ..files import replacing

SUFFIX = ".lidmodel"
FORMAT, VERSION = "Lidwatch model", 1
CARD_MEMBER = "model.json"
MAX_BYTES = 500_000_000


@dataclass(frozen=True)
class Card:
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
    card: Card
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

    def save(self, path: Path) -> None:
        with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(CARD_MEMBER, json.dumps(self._about(), indent=2))
            for name, array in self.arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)

    @classmethod
    def load(cls, path: Path) -> "ModelFile":
        with explained(path, "read"), path.open("rb") as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    return cls._read(archive, path)
            except (
                *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
                *(KeyError, TypeError, ValueError, AttributeError),
            ) as error:
                raise LidwatchError(f"{path}: is damaged, or is not a {FORMAT}") from error

    @classmethod
    def _read(cls, archive: zipfile.ZipFile, path: Path) -> "ModelFile":
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise LidwatchError(f"{path}: unpacks to over {MAX_BYTES // 10**6} MB")
        about = json.loads(archive.read(CARD_MEMBER))
        if about["format"] != FORMAT:
            raise ValueError(about["format"])
        if about["version"] > VERSION:
            raise LidwatchError(f"{path}: was written by a newer Lidwatch")
        arrays = {}
        for name in archive.namelist():
            if name != CARD_MEMBER:
                with archive.open(name) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                if array.dtype.kind not in "biuf":
                    raise ValueError(name)
                arrays[name.removesuffix(".npy")] = array
        texts = {key: str(about["card"][key]) for key in ("name", "data", "method", "date")}
        scores = {str(name): float(score) for name, score in about["card"]["scores"].items()}
        return cls(
            str(about["kind"]), Card(**texts, scores=scores), arrays, dict(about["settings"])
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
