"""The table of signals: everything that is measured in a frame.

Storage, the signals export, `lidwatch.api` and the timeline's lanes all follow this table. Where
there is one value per eye, the driver's right eye comes first: it is on the left of an unmirrored
image. A value that was not measured is NaN, and so is a signal that a stored file lacks.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

EMBEDDING_SIZE = 32
OPEN_SCORE, CLOSED_SCORE = -3.0, 4.5
"""The `closed_score` of a typical open eye and of a closed one."""
EXPRESSION_PARTS = (
    *("brow_height", "inner_brow_height", "brow_gap"),
    *("mouth_width", "lip_corner_lift", "lip_corner_tilt"),
    *("lip_thickness", "nose_to_lip", "lip_to_chin"),
)
ACTION_UNITS = "action_units"
"""The name of OpenFace's action units, both as a stored column and in the provenance.

They are not in the table, because each file has its own set. The provenance lists them.
"""


class SignalRole(Enum):
    """How a signal is stored, loaded and exported."""

    MEASURED = auto()
    """Stored, always loaded, and exported."""
    DERIVED = auto()
    """Computed by the `Signals` property of the same name, and exported."""
    GEOMETRY = auto()
    """Stored, and read a few frames at a time to draw over the video."""
    EMBEDDING = auto()
    """Stored, and loaded only to classify, because it is bulky."""


@dataclass(frozen=True)
class SignalLaneSpec:
    """How the timeline plots a signal."""

    key: str
    """Names the lane in the user's preferences, so it must not change."""
    title: str
    menu_text: str
    weight: int
    """Its share of the timeline's height."""
    axis_limits: Sequence[float]
    """Rising. The axis ends at the lowest that holds the whole recording."""
    value_format: str
    signed: bool = False
    """Whether the axis runs as far below 0 as above it."""
    above_states: bool = False
    always_shown: bool = False


@dataclass(frozen=True)
class SignalSpec:
    """The definition of one per-frame signal."""

    name: str
    """Also its name in stored and exported files, so it must not change."""
    quantity: str
    unit: str = ""
    shape: tuple[int, ...] = ()
    """The shape of one frame's value."""
    parts: tuple[str, ...] = ()
    """A name for each column. A signal of several values needs them to be exported or plotted."""
    dtype: type[np.floating] = np.float32
    role: SignalRole = SignalRole.MEASURED
    is_model_opinion: bool = False
    """Whether it tells what the model thinks of the eyes, which a blind reviewer must not see."""
    lane: SignalLaneSpec | None = None

    def __post_init__(self) -> None:
        named_shape = (len(self.parts),) if self.parts else ()
        if self.is_exported and self.shape != named_shape:
            raise ValueError(f"signal {self.name} needs one name in `parts` for each column")
        if self.lane and not self.is_exported:
            raise ValueError(f"signal {self.name} is not always loaded, so it cannot have a lane")

    @property
    def description(self) -> str:
        """The quantity with its unit."""
        return f"{self.quantity}, in {self.unit}" if self.unit else self.quantity

    @property
    def is_exported(self) -> bool:
        return self.role in (SignalRole.MEASURED, SignalRole.DERIVED)

    def allocate(self, frames: int) -> NDArray[Any]:
        """Return a writable column of NaN."""
        return np.full((frames, *self.shape), np.nan, self.dtype)

    def placeholder(self, frames: int) -> NDArray[Any]:
        """Return a read-only column of NaN that takes no memory."""
        return np.broadcast_to(np.array(np.nan, self.dtype), (frames, *self.shape))


_EYES = "right", "left"
# An eye tracker's table may give the eyelids in any unit.
_EAR_LIMITS = tuple(step * 10.0**power for power in range(-3, 4) for step in (1, 2, 4, 5, 6, 8))
_ANGLE_LIMITS = 20, 40, 60, 90

_TABLE = (
    SignalSpec(
        "ear",
        "Eye aspect ratio, or an eyelid table's values in its own unit, averaged over the"
        " visible eyes",
        role=SignalRole.DERIVED,
        lane=SignalLaneSpec(
            "ear", "EAR", "EAR", 9, _EAR_LIMITS, "{:.3f}", above_states=True, always_shown=True
        ),
    ),
    SignalSpec(
        "ear_per_eye",
        "Eye aspect ratio, or an eyelid table's values in its own unit",
        shape=(2,),
        parts=_EYES,
        lane=SignalLaneSpec(
            "eyes", "EAR by eye", "each eye", 8, _EAR_LIMITS, "{:.3f}", above_states=True
        ),
    ),
    SignalSpec(
        "closed_score",
        "How closed each eye looks to the eye net, or AU45 on the same scale",
        unit="log-odds",
        shape=(2,),
        parts=_EYES,
        is_model_opinion=True,
    ),
    SignalSpec(
        "lowered_score",
        "How far down each upper lid looks to the eye net, whether closed or looking down",
        unit="log-odds",
        shape=(2,),
        parts=_EYES,
        is_model_opinion=True,
    ),
    SignalSpec(
        "visibility",
        "The probability that each eye's lids can be seen",
        shape=(2,),
        parts=_EYES,
        is_model_opinion=True,
    ),
    SignalSpec(
        "head_pose",
        "Head rotation upwards, towards the image's right and clockwise",
        unit="degrees",
        shape=(3,),
        parts=("pitch", "yaw", "roll"),
        lane=SignalLaneSpec(
            "head", "Head, °", "head pose", 8, _ANGLE_LIMITS, "{:z.0f}°", signed=True
        ),
    ),
    SignalSpec(
        "gaze",
        "Gaze direction relative to the head",
        unit="degrees",
        shape=(2,),
        parts=("right", "up"),
        lane=SignalLaneSpec("gaze", "Gaze, °", "gaze", 7, _ANGLE_LIMITS, "{:z.0f}°", signed=True),
    ),
    SignalSpec(
        "mouth",
        "The gap between the lips, divided by the distance between the eyes",
        lane=SignalLaneSpec("mouth", "Mouth", "mouth", 6, (0.5, 1, 2), "{:.2f}"),
    ),
    SignalSpec(
        "brightness",
        "The mean brightness where the driver's face is, or was last",
        unit="grey levels",
        dtype=np.float16,
    ),
    SignalSpec(
        "picture_change",
        "The change since the last lit frame: the mean over the face, the most in any small part"
        " of it, and the median over the whole picture",
        unit="grey levels",
        shape=(3,),
        parts=("face", "face_peak", "picture"),
        dtype=np.float16,
    ),
    SignalSpec(
        "unlit",
        "1 in a dark frame between the lit ones of a strobed camera, which is not measured",
        dtype=np.float16,
    ),
    SignalSpec(
        "footage_change",
        "1 in the first frame after the camera moved, 2 in the first of another driver",
        dtype=np.float16,
    ),
    SignalSpec(
        "expression",
        "Distances between the brows, eyes, lips and chin, divided by the distance between the"
        " eyes. Only in the frames to which the face mesh was fitted, with the face towards the"
        " camera",
        shape=(len(EXPRESSION_PARTS),),
        parts=EXPRESSION_PARTS,
        dtype=np.float16,
    ),
    SignalSpec(
        "face",
        "Centre x, centre y, side and clockwise roll of a square round the face",
        unit="pixels and radians",
        shape=(4,),
        role=SignalRole.GEOMETRY,
    ),
    SignalSpec(
        "eyes",
        "Centre x, centre y, width and roll of each eye",
        unit="pixels and radians",
        shape=(2, 4),
        role=SignalRole.GEOMETRY,
    ),
    # Lids and irises are offsets from the eye's centre, for which half precision is plenty.
    SignalSpec(
        "lids",
        "16 points round the outline of each eye, from its centre",
        unit="pixels",
        shape=(2, 16, 2),
        dtype=np.float16,
        role=SignalRole.GEOMETRY,
    ),
    SignalSpec(
        "irises",
        "The x and y of each iris from the eye's centre, and its radius",
        unit="pixels",
        shape=(2, 3),
        dtype=np.float16,
        role=SignalRole.GEOMETRY,
    ),
    SignalSpec(
        "embedding",
        "The eye net's features of each eye, which retraining learns from",
        shape=(2, EMBEDDING_SIZE),
        dtype=np.float16,
        role=SignalRole.EMBEDDING,
        is_model_opinion=True,
    ),
)

SIGNALS = {spec.name: spec for spec in _TABLE}
MEASURED_SIGNALS = tuple(spec for spec in _TABLE if spec.role is SignalRole.MEASURED)
STORED_SIGNALS = tuple(spec for spec in _TABLE if spec.role is not SignalRole.DERIVED)
EXPORTED_SIGNALS = tuple(spec for spec in _TABLE if spec.is_exported)
PLOTTED_SIGNALS = tuple(spec for spec in _TABLE if spec.lane)
"""In the order of their lanes, from the top."""
GEOMETRY = tuple(spec.name for spec in _TABLE if spec.role is SignalRole.GEOMETRY)
