"""The signals of a recording in memory, and which eyes they show well enough to count."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..video import FrameTimes
from .footage import Footage
from .intervals import IndexArray, Intervals, Mask
from .repeats import Pictures, find_pictures
from .specs import ACTION_UNITS, MEASURED_SIGNALS, SIGNALS, SignalRole

VISIBLE, CLEARLY_VISIBLE = 0.5, 0.8
"""The visibility that an eye needs in each frame of an interval, and on average over it."""
GLIMPSE_S = 0.3
"""An eye that is visible for less than this does not count."""
LOST_S, SETTLING_S = 1.0, 0.2
"""A face that returns after more than `LOST_S` is still turning and blurred for `SETTLING_S`."""


class LidMeasure(StrEnum):
    """What another tool's table measures of the eyelids."""

    EAR = "ear"
    EYELID = "eyelid"
    """The distance between the lids, which unlike EAR reaches 0."""
    CLOSURE = "closure"
    """A score that rises as the lids close, such as a blendshape, stored as 1 less the score."""
    OPENFACE = "openface"
    """EAR from OpenFace's landmarks."""
    AU45 = "au45"
    """OpenFace's blink action unit alone: how closed the eyes look."""


@dataclass(frozen=True, eq=False)
class Signals:
    """The per-frame measurements of a recording. `specs.SIGNALS` gives their shapes and units.

    `signals[name]` returns any of them, with a row for each frame and NaN where it was not
    measured. The properties are shorthand for the common ones.
    """

    times: FrameTimes
    analysed: int
    """How many frames, from the first, have been measured."""
    columns: Mapping[str, NDArray[Any]]
    provenance: dict[str, Any] = field(default_factory=dict)
    """The models or the table that the signals came from, as JSON values."""
    ahead: IndexArray = field(default_factory=lambda: np.empty(0, np.intp))
    """The later frames that have been measured out of turn, because the analyst looked there."""

    def __post_init__(self) -> None:
        if undefined := self.columns.keys() - SIGNALS.keys():
            raise KeyError(f"not in the table of signals: {', '.join(sorted(undefined))}")
        absent = (spec for spec in MEASURED_SIGNALS if spec.name not in self.columns)
        placeholders = {spec.name: spec.placeholder(len(self.times)) for spec in absent}
        object.__setattr__(self, "columns", {**self.columns, **placeholders})

    @classmethod
    def unmeasured(cls, times: FrameTimes) -> "Signals":
        """Return signals that are all NaN, and take no memory."""
        return cls(times, 0, {})

    def __getitem__(self, name: str) -> NDArray[Any]:
        if SIGNALS[name].role is SignalRole.DERIVED:
            return getattr(self, name)
        return self.columns[name]

    def with_columns(self, **columns: NDArray[Any]) -> "Signals":
        """Return a copy in which these signals are replaced."""
        return replace(self, columns={**self.columns, **columns})

    def without_model_opinions(self) -> "Signals":
        """Return a copy for a blind reviewer, with NaN for what the model thinks of the eyes."""
        opinions = (SIGNALS[name] for name in self.columns if SIGNALS[name].is_model_opinion)
        blanks = {spec.name: spec.placeholder(len(self.times)) for spec in opinions}
        # EAR is carried over, because it could not be computed without the visibility.
        return self.with_columns(**blanks, ear=self.ear)

    @property
    def ear_per_eye(self) -> NDArray[np.float32]:
        return self["ear_per_eye"]

    @property
    def closed_score(self) -> NDArray[np.float32]:
        return self["closed_score"]

    @property
    def visibility(self) -> NDArray[np.float32]:
        return self["visibility"]

    @property
    def gaze(self) -> NDArray[np.float32]:
        return self["gaze"]

    @property
    def head_pose(self) -> NDArray[np.float32]:
        return self["head_pose"]

    @property
    def mouth(self) -> NDArray[np.float32]:
        return self["mouth"]

    @property
    def embedding(self) -> NDArray[np.float16] | None:
        """The eye net's features, or None if they were not loaded."""
        return self.columns.get("embedding")

    @property
    def is_complete(self) -> bool:
        """Whether every frame has been measured."""
        return self.analysed == len(self.times)

    @cached_property
    def is_measured(self) -> Mask:
        """The frames that have been measured, in their turn or ahead of it."""
        measured = np.zeros(len(self.times), bool)
        measured[: self.analysed] = measured[self.ahead] = True
        return measured

    @property
    def table_measure(self) -> str | None:
        """The `LidMeasure` of the table that gave the signals, or None if they are from video."""
        return self.provenance.get("measure")

    @property
    def is_from_eye_net(self) -> bool:
        """Whether the lids were measured by this eye net, and not by a tool or an earlier net."""
        return bool(np.isfinite(self["lowered_score"]).any())

    @property
    def action_unit_names(self) -> list[str]:
        """The OpenFace action units that are stored with the signals, such as "AU45_r"."""
        return self.provenance.get(ACTION_UNITS, [])

    @cached_property
    def is_unlit(self) -> Mask:
        """The dark frames of a strobed camera, in which the eyes were not measured."""
        return self["unlit"] == 1

    @cached_property
    def pictures(self) -> Pictures:
        """Which frames are observations, and which only repeat one or are unlit."""
        return find_pictures(self["picture_change"], self.is_unlit, self.face_found, self.times)

    @property
    def at_true_rate(self) -> "Signals":
        """The signals of `pictures.frames` alone, as if the file held no padding or unlit frame."""
        # Caching `self` would make a cycle, which keeps the arrays until a full garbage collection.
        return self if len(self.pictures.frames) == len(self.times) else self._without_repeats

    @cached_property
    def _without_repeats(self) -> "Signals":
        frames = self.pictures.frames
        # A column of NaN that takes no memory stays one.
        columns = {
            name: column[frames] if column.strides[0] else column[: len(frames)]
            for name, column in self.columns.items()
        }
        analysed = int(np.searchsorted(frames, self.analysed))
        signals = Signals(FrameTimes(self.times.starts[frames]), analysed, columns, self.provenance)
        signals.__dict__["pictures"] = Pictures(
            np.arange(len(frames)), self.pictures.frozen[frames], self.pictures.still[frames]
        )
        return signals

    def section(self, first: int, last: int) -> "Signals":
        """Return the signals of a range of frames, as if they were a recording of their own."""
        frames = slice(first, last + 1)
        times = FrameTimes(self.times.starts[frames] - self.times.starts[first])
        columns = {name: column[frames] for name, column in self.columns.items()}
        analysed = int(np.clip(self.analysed - first, 0, len(times)))
        section = Signals(times, analysed, columns, self.provenance)
        section.__dict__["visible"] = self.visible[frames]
        return section

    @cached_property
    def footage(self) -> Footage:
        """What the camera did, and why the eyes could not be seen where they could not."""
        return Footage(
            self.times,
            self.is_measured,
            self.columns,
            self.pictures,
            self.face_found,
            self.visible,
            self.provenance,
        )

    @cached_property
    def face_found(self) -> Mask:
        """The frames in which the driver's face was found."""
        return np.isfinite(self.head_pose[:, 0]) | self._eye_measured.any(axis=1)

    @cached_property
    def visible(self) -> Mask:
        """For each frame and eye, whether it is seen clearly and for long enough to count.

        The reflections in a dark lens can pass for an eye, but not steadily.
        """
        if self.at_true_rate is not self:
            return self.at_true_rate.visible[self.pictures.rows] & ~self.is_unlit[:, None]
        lost = Intervals.from_mask(~self.face_found, self.times)
        settled = ~lost[lost.duration_s > LOST_S].widened(0, SETTLING_S).mask
        settled |= np.isnan(self.head_pose[:, 0])  # Signals without a head need no settling.
        visible = np.zeros(self.visibility.shape, bool)
        for eye, visibility in enumerate(self.visibility.T):
            in_view = (visibility >= VISIBLE) & settled & self._eye_measured[:, eye]
            seen = Intervals.from_mask(in_view, self.times)
            lasting = seen.duration_s >= min(GLIMPSE_S, self.times.duration / 2)
            visible[:, eye] = seen[lasting & (seen.mean(visibility) >= CLEARLY_VISIBLE)].mask
        return visible & ~self.pictures.frozen[:, None]

    @cached_property
    def ear(self) -> NDArray[np.float32]:
        """The eye aspect ratio of each frame, averaged over the visible eyes."""
        if "ear" in self.columns:
            return self.columns["ear"]
        total = np.where(self.visible, self.ear_per_eye, 0).sum(axis=1)
        with np.errstate(invalid="ignore"):
            return (total / self.visible.sum(axis=1)).astype(np.float32)

    @cached_property
    def _eye_measured(self) -> Mask:
        by_score = self.table_measure == LidMeasure.AU45
        return np.isfinite(self.closed_score if by_score else self.ear_per_eye)


@dataclass(frozen=True, eq=False)
class FaceGeometry:
    """Where the face and the eyes are in one frame, in pixels of the image as it is shown."""

    face: NDArray[np.float32]
    """Centre x, centre y, side and roll (radians, clockwise) of a square round the face."""
    eyes: NDArray[np.float32]
    """For each eye: centre x, centre y, width from corner to corner, and roll."""
    lids: NDArray[np.float32]
    """For each eye: 16 points, in order round its outline."""
    irises: NDArray[np.float32]
    """For each eye: centre x, centre y and radius."""
