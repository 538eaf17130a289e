"""A study as it was read at one moment, with the drives that an export or a script chose of it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...exchange import (
    Pseudonyms,
    check_output_path,
    refuse_to_overwrite_recording,
    remove_folders,
)
from ...review import TableSource
from ...utils import Job, LidwatchError, fold_text, format_count
from ..attributes import ATTRIBUTES_FILE, AttributeTable, DriveAttributes
from ..drive import Drive
from ..overview import Overview
from ..pool import StudyPool
from ..study import Study
from ..validation import (
    DAY,
    LIGHT_ATTRIBUTE,
    NIGHT,
    SETTINGS_FILE,
    Scoring,
    Validation,
    ValidationSettings,
)

MASKED_NAME = "study"
COMMON_VALUES = {
    *(DAY, NIGHT, "morning", "afternoon", "evening", "early", "late", "yes", "no", "true", "false"),
    *("male", "female", "motorway", "highway", "country", "rural", "urban", "city", "none"),
}
AMOUNT = re.compile(r"\d{1,2}([.,]\d+)?|[\d.]+ to under [\d.]+")
"""Only these values of an attribute stay readable in a masked export."""


@dataclass(frozen=True, eq=False)
class StudySnapshot:
    """All the drives are pooled, so that an interval is the same whichever of them are chosen."""

    study: Study
    attributes: DriveAttributes
    pool: StudyPool
    drives: Sequence[Drive]
    """The chosen ones."""
    group_by: str = ""
    conditions: tuple[str, ...] = ()
    """How they were chosen, as in "shift is night"."""
    pseudonyms: Pseudonyms | None = None

    @classmethod
    def read(cls, study: Study, save: bool = False) -> Job[Self]:
        """Read every drive. With `save`, summaries that had to be computed are cached."""
        drives = yield from study.read_drives(save)
        if not drives:
            cause = "is not a review, and holds no recording or review"
            raise LidwatchError(f"{study.folder}: {cause}")
        if not any(drive.review for drive in drives):
            where = f"under {study.out}" if study.out else "beside it; analyse them, or give --out"
            raise LidwatchError(f"{study.folder}: none of its recordings has a review {where}")
        attributes = DriveAttributes(AttributeTable.load(study.home), drives)
        return cls(study, attributes, StudyPool(study.name, drives, attributes.values), drives)

    def where(self, wanted: Mapping[str, Collection[str]]) -> Self:
        """Keep the drives that have one of these values for each attribute."""
        conditions = [f"{name} is {' or '.join(values)}" for name, values in wanted.items()]
        chosen = self.only(self.attributes.select(wanted))
        return replace(chosen, conditions=(*self.conditions, *conditions))

    def only(self, drives: Sequence[Drive]) -> Self:
        """Keep these drives, which may have been read earlier."""
        paths = {drive.path for drive in drives}
        kept = [each for each in self.drives if each.path in paths or each.recording in paths]
        return replace(self, drives=kept)

    def grouped(self, attribute: str) -> Self:
        """Group by an attribute. "" groups by driver."""
        return replace(self, group_by=attribute and self.pool.find_grouping(attribute).name)

    def masked(self, shared: Iterable[Path], key: Path | None = None) -> Self:
        """Replace every name, for an export to the `shared` files and folders. Do this last.

        Typed text may name anybody, so only the attributes that the results need are kept.
        """
        pseudonyms = Pseudonyms.open(self.study.home, shared, key)
        masked = [_mask_drive(drive, pseudonyms) for drive in self.pool.drives]
        # In the order of the pseudonyms, since that of the real names would give them away.
        order = sorted(range(len(masked)), key=lambda row: masked[row].name)
        attributes = {
            name: np.array(_mask_attribute(self.pool, name, pseudonyms), object)[order].tolist()
            for name in self.pool.attributes
            if name == self.group_by or fold_text(name) == LIGHT_ATTRIBUTE
        }
        pool = StudyPool(MASKED_NAME, [masked[row] for row in order], attributes)
        whole = replace(self, pool=pool, drives=pool.drives, conditions=(), pseudonyms=pseudonyms)
        return whole.only(self.drives)

    @cached_property
    def overview(self) -> Overview:
        return Overview(self.pool, self.drives, self.group_by)

    def validate(self, settings: ValidationSettings) -> Validation:
        return Validation(Scoring(self.pool, settings), self.drives, self.group_by)

    @property
    def attribute_notices(self) -> list[str]:
        return [] if self.pseudonyms else self.attributes.notices

    @property
    def scope(self) -> str:
        """Which drives these are, as in "12 of 40 drives, where shift is night"."""
        text = format_count(len(self.pool.drives), "drive")
        if len(self.drives) != len(self.pool.drives):
            text = f"{len(self.drives):,} of {text}"
        return f"{text}, where {' and '.join(self.conditions)}" if self.conditions else text

    def list_notices(self, drive: Drive) -> list[str]:
        """Return a drive's notices as an export may give them."""
        if not self.pseudonyms:
            return [remove_folders(notice) for notice in drive.notices]
        return drive.metrics.notices if drive.metrics else []

    def build_provenance(self) -> dict[str, Any]:
        """Return the provenance of an export, with that of each drive."""
        drives = [{"row": d.name, **d.cached.summary.provenance} for d in self.drives if d.cached]
        own = {"study": self.pool.name, "scope": self.scope}
        return self.study.build_provenance(drives) | own

    def check_target(self, path: Path) -> None:
        """Raise if writing `path` would replace a recording, a review or the study's own files."""
        check_output_path(path)
        if path.name in (ATTRIBUTES_FILE, SETTINGS_FILE):
            raise LidwatchError(f"{path}: cannot write: a study keeps its own file under this name")
        for drive in self.pool.drives:
            refuse_to_overwrite_recording(drive.recording, path)
            source = drive.review and path.exists() and TableSource.load(drive.review)
            if drive.review and source:
                refuse_to_overwrite_recording(source.locate_table(drive.review), path)


def _mask_attribute(pool: StudyPool, name: str, pseudonyms: Pseudonyms) -> list[str]:
    """Return each drive's group, under a pseudonym unless its label cannot be a name."""
    grouping, labels = pool.groupings[name], []
    for group, label in enumerate(grouping.labels):
        shared = len(np.unique(pool.person[grouping.of_drive == group])) > 1
        nameless = fold_text(label) in COMMON_VALUES or (shared and AMOUNT.fullmatch(label))
        labels.append(label if nameless else pseudonyms.group(label))
    return [labels[group] for group in grouping.of_drive]


def _mask_drive(drive: Drive, pseudonyms: Pseudonyms) -> Drive:
    if not (cached := drive.cached):
        return replace(drive, name=pseudonyms.recording(drive.recording))
    provenance = pseudonyms.mask_provenance(cached.summary.provenance, drive.recording)
    metrics = replace(
        cached.summary.metrics,
        driver_id=provenance["review"]["driver_id"] or "",
        notices=provenance["review"]["notices"],
        ors_by=cached.summary.metrics.ors_by
        and ("a trained model" if "digest" in provenance["ors"] else cached.summary.metrics.ors_by),
    )
    summary = replace(cached.summary, metrics=metrics, provenance=provenance)
    return replace(
        drive, name=provenance["recording"]["name"], cached=replace(cached, summary=summary)
    )
