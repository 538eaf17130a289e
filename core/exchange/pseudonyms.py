"""Give drivers, recordings and reviewers the pseudonyms of masked exports, and keep their key.

A pseudonym is random, so only the key can undo it. The key is reused, so a driver has the same
pseudonym in every export.
"""

import csv
import os
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from platformdirs import user_state_path

from ..review import SHIPPED, AnalysisSettings
from ..utils import LidwatchError, normalise_id, wrap_os_error
from .targets import check_output_path, list_recording_files

KEY_NAME = "lidwatch-pseudonyms.txt"
KEY_HEADER = ["pseudonym", "stands for (do not pass this file on)"]
WITHHELD = "(withheld)"
WITHHELD_NOTICE = "A notice is withheld, since it may name a file or a person."
MAY_HOLD_A_NAME = re.compile(r"""\w\.[^\W\d]\w|\w\.3gp|[\\"“]|(?<!km)/|\s'|drivers, such as""")
"""A file's suffix, a path, quoted text, or the ids that a recording's metadata gave."""
NAMELESS_SIGNAL_KEYS = "tool", "models", "measure", "faces", "frames_analysed"
INSTALLED_CLASSIFIERS = AnalysisSettings().classifier, *SHIPPED


class Pseudonyms:
    """The pseudonyms in one key file. A new one is on disk before it is returned."""

    def __init__(self, key_path: Path) -> None:
        self.key_path = key_path
        self._known: dict[tuple[str, str], str] = {}
        for pseudonym, name in _read_key(key_path):
            kind = pseudonym.partition("-")[0]
            self._known.setdefault((kind, _normalise(kind, name)), pseudonym)
        self._taken = set(self._known.values())

    @classmethod
    def open(cls, home: Path, shared: Iterable[Path], key: Path | None = None) -> Self:
        """Open the key of the reviews in `home`, for an export to the `shared` files and folders.

        Unless `key` names it, that is the nearest key at or above `home`, or a new one in `home`.
        Where that is shared or read-only, it is in the user's own folder.
        """
        folders = [_folder_of(path).resolve() for path in shared]

        def is_private(path: Path) -> bool:
            return not any(path.resolve().is_relative_to(folder) for folder in folders)

        if key:
            check_output_path(key)
            if not is_private(key):
                cause = "the key would be passed on with the export; keep it outside that folder"
                raise LidwatchError(f"{key}: {cause}")
            return cls(key.resolve())
        home = home.resolve()
        nearby = [folder / KEY_NAME for folder in (home, *home.parents)]
        usable = [path for path in nearby if os.access(path, os.W_OK)]
        usable += nearby[:1] if os.access(home, os.W_OK) and not nearby[0].exists() else []
        own = user_state_path("lidwatch", appauthor=False) / KEY_NAME
        return cls(next(filter(is_private, usable), own))

    def driver(self, driver_id: str) -> str:
        return self._find_or_add("driver", driver_id)

    def reviewer(self, name: str) -> str:
        return self._find_or_add("reviewer", name)

    def group(self, label: str) -> str:
        """Return the pseudonym of an attribute's value, such as a supervisor or a vehicle."""
        return self._find_or_add("group", label)

    def recording(self, path: Path, fingerprint: str = "") -> str:
        """Return a recording's pseudonym. Other footage at the same path gets another."""
        path, folder = path.parent.resolve() / path.name, self.key_path.parent
        name = (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
        return self._find_or_add(
            "recording", f"{name} ({fingerprint[:6]})" if fingerprint else name
        )

    def mask_notices(
        self,
        notices: Iterable[str],
        recording_path: Path,
        fingerprint: str = "",
        other_names: Iterable[str] = (),
    ) -> list[str]:
        """Take the names out of a drive's notices. One that may still hold a name is withheld."""
        try:
            parts = [part.name for part in list_recording_files(recording_path)]
        except (LidwatchError, OSError):
            parts = []
        names = dict.fromkeys(filter(None, (*other_names, *parts)), WITHHELD)
        names[recording_path.name] = self.recording(recording_path, fingerprint)
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        pattern = re.compile(rf"(?<!\w)(?:{longest_first})(?!\w)")
        masked = (pattern.sub(lambda match: names[match[0]], notice) for notice in notices)
        safe = (WITHHELD_NOTICE if MAY_HOLD_A_NAME.search(text) else text for text in masked)
        return list(dict.fromkeys(safe))

    def mask_provenance(
        self, provenance: Mapping[str, Any], recording_path: Path
    ) -> dict[str, Any]:
        """Return what `build_provenance` gave, without names, file names or fingerprints."""
        masked = dict(provenance)
        recording, review = provenance["recording"], provenance["review"]
        name = self.recording(recording_path, recording["fingerprint"])
        masked["recording"] = {**recording, "name": name, "fingerprint": None}
        if "row" in masked:
            masked["row"] = name
        signals = provenance["signals"]
        masked["signals"] = {key: signals[key] for key in NAMELESS_SIGNAL_KEYS if key in signals}

        typed_names = [review["driver_id"]]
        states = provenance["eye_states"]
        classifier, settings = states.get("classifier", {}), states.get("settings", {})
        # A user's classifier is often named after the drive that it was retrained on.
        if "digest" in classifier and settings.get("classifier") not in INSTALLED_CLASSIFIERS:
            typed_names += classifier.get("name"), settings.get("classifier")
            masked["eye_states"] = {
                **states,
                "classifier": {"name": "a trained model", "digest": classifier["digest"]},
                "settings": {**settings, "classifier": classifier["digest"]},
            }
        for column, model in provenance.items():
            if isinstance(model, Mapping) and "digest" in model:
                typed_names += model["name"], model["model"]
                masked[column] = {**model, **dict.fromkeys(("model", "name", "trained_on"))}
        if attached := provenance.get("attachments"):
            typed_names += (file["name"] for file in attached["files"])
            files = [{**file, "name": None, "fingerprint": None} for file in attached["files"]]
            masked["attachments"] = {**attached, "files": files}

        notices = self.mask_notices(
            review["notices"], recording_path, recording["fingerprint"], typed_names
        )
        driver = self.driver(review["driver_id"] or "") or None
        masked["review"] = {**review, "driver_id": driver, "notices": notices}
        return masked

    def _find_or_add(self, kind: str, name: str) -> str:
        if not name:
            return ""
        name = name.encode(errors="backslashreplace").decode()
        key = kind, _normalise(kind, name)
        while key not in self._known:
            if (pseudonym := f"{kind}-{secrets.token_hex(3)}") not in self._taken:
                _append_to_key(self.key_path, pseudonym, name)
                self._known[key] = pseudonym
                self._taken.add(pseudonym)
        return self._known[key]


def describe_key(pseudonyms: Pseudonyms) -> str:
    """Say in a sentence where the key is."""
    return f"The key to the pseudonyms is {pseudonyms.key_path}. Do not pass it on."


def _folder_of(path: Path) -> Path:
    return path.parent if path.suffix and not path.is_dir() else path


def _normalise(kind: str, name: str) -> str:
    return name if kind == "recording" else normalise_id(name)


def _read_key(path: Path) -> Iterator[list[str]]:
    with wrap_os_error(path, "read the key"):
        if not path.exists():
            return
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            try:
                rows = list(filter(None, csv.reader(file, "excel-tab")))
            except csv.Error:
                rows = [[]]
    if rows and rows[0] != KEY_HEADER:
        raise LidwatchError(f"{path}: this is not a key to pseudonyms; choose another file")
    # A row can be cut short by a crash, in which case its pseudonym was never used.
    yield from (row for row in rows[1:] if len(row) == len(KEY_HEADER))


def _append_to_key(path: Path, pseudonym: str, name: str) -> None:
    """Add a row. Appending loses nothing when two colleagues export at once."""
    with wrap_os_error(path, "write the key"):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8", newline="") as file:
            table = csv.writer(file, "excel-tab", lineterminator="")
            if not file.tell():
                table.writerow(KEY_HEADER)
            file.write("\n")  # First, so that a last line with no ending is never continued.
            table.writerow((pseudonym, name))
            file.flush()
            os.fsync(file.fileno())
