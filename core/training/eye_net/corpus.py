"""Collect the eye net's training corpus: a labelled crop of each eye in the data sets.

Open, looking down and closed come from each set's labels, and the outlines from the iris model.
The sets that are kept for tests (`helen_afw`, `yale`, and MRL's test people) are never read.
"""

import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ...signals import Seconds
from ...signals.face import (
    LIDS_SHAPE,
    LIKELY_LOGIT,
    DriverTracker,
    FaceDetector,
    GreyImage,
    Mesh,
    MeshNet,
    Points,
    Square,
    eye_aspect_ratio,
    eye_centre,
    mirror_lids,
    survey_seats,
)
from ...utils import Job, Progress, finish
from ...utils.tables import InputRow, read_table
from ...video.demo import REST_X, REST_Y, DriverPose, DriverRenderer
from ...video.sources import load_video
from ..labelled_videos import LabelledVideo, read_blink_videos, read_closure_videos
from ..patches.patch_set import read_patch_arrays
from .teacher import IrisModel, with_aspect_ratio

STILL_SETS = "bus_cab", "cew_closed", "cew_open", "london", "masks", "nir_kalabis", "pointing04"
CROP_SIZE, CROP_MARGIN = 72, 3.2
"""In pixels and in eye widths. A crop leaves room to shift, turn and scale the patch."""
MRL_MARGIN, MRL_DROP = 1.95, 0.08
"""The side of an MRL patch, and how far below its middle the eye usually is, in eye widths."""
FAR_EYE_UNSURE, FAR_EYE_HIDDEN = 38, 56
"""Degrees of yaw."""
CLIP_STEP_S = 0.055
LABEL_ERROR_S = 0.25
BLINK_REACH_S, BLINK_FROM, BLINK_CLOSED = 0.6, 0.72, 0.5
"""A blink is a dip of the teacher's EAR to these shares of its median within the reach."""
TEACHER_EAR, TRUE_EAR, MAX_CLOSED_EAR = (0, 0.09, 0.24, 1), (0, 0.03, 0.24, 1), 0.04
"""The teacher never quite closes the lids, so its narrow outlines are narrowed further."""
DRAWN_FACES, DRAWN_EAR = 900, 0.33


class EyeLabel(IntEnum):
    """What an eye shows."""

    OPEN = 0
    DOWN = 1
    """Awake, with the lid lowered by a downward gaze."""
    CLOSED = 2
    LOWERED = 3
    """Down or closed."""
    NOT_CLOSED = 4
    """Open or down."""
    UNLABELLED = 5
    HIDDEN = 6


@dataclass(frozen=True, eq=False)
class EyeCorpus:
    """A row for each eye. Left eyes are mirrored, so that all look like right eyes."""

    crops: NDArray[np.uint8]
    lids: Points
    """In eye widths from the middle of the crop; NaN where the teacher is not trusted."""
    label: NDArray[np.int8]
    width_px: NDArray[np.floating]
    """The eye's width in the original image."""
    source: NDArray[np.str_]
    person: NDArray[np.str_]

    @classmethod
    def concatenate(cls, parts: Sequence["EyeCorpus"]) -> "EyeCorpus":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


class _Face(NamedTuple):
    """The crops of both eyes in one image, with the teacher's outlines."""

    crops: NDArray[np.uint8]
    lids: Points
    turned_away: NDArray[np.floating]
    """The degrees by which the head turns each eye away from the camera."""
    width_px: float

    @classmethod
    def observe(cls, image: GreyImage, mesh: Mesh, teacher: IrisModel) -> "_Face":
        eyes, yaw = mesh.eyes, mesh.head_pose[1]
        right, left = (eye.scaled(CROP_MARGIN).crop(image, CROP_SIZE) for eye in eyes)
        lids = np.stack([teacher.fit(image, eye, side == 1) for side, eye in enumerate(eyes)])
        return cls(np.stack([right, left[:, ::-1]]), lids, np.array([-yaw, yaw]), eyes[0].side)

    @property
    def ear(self) -> float:
        return float(eye_aspect_ratio(self.lids)[self.turned_away < FAR_EYE_UNSURE].mean())

    def labelled(self, label: int, source: str, person: str) -> EyeCorpus:
        """Label both eyes, leaving out a far one that may or may not be in view."""
        hidden = self.turned_away >= FAR_EYE_HIDDEN
        labels = np.where(hidden, EyeLabel.HIDDEN, label).astype(np.int8)
        used = hidden | (self.turned_away < FAR_EYE_UNSURE)
        shared = (np.full(used.sum(), value) for value in (self.width_px, source, person))
        lids = _correct_lids(self.lids, labels)
        return EyeCorpus(self.crops[used], lids[used], labels[used], *shared)


def collect_corpus(data: Path) -> Job[EyeCorpus]:
    """Read every training set in the folder `data`."""
    teacher = IrisModel()
    closures, blinks = read_closure_videos(data / "closures"), read_blink_videos(data / "blinks")
    sources = [
        read_mrl(data / "eyes" / "mrl_48.npz", teacher),
        draw_driver(teacher),
        *(_read_stills(data / "faces" / name, teacher) for name in STILL_SETS),
        *(_read_closure_clip(video, teacher) for video in closures),
        *(_read_blink_clip(video, teacher) for video in blinks),
    ]
    parts: list[EyeCorpus] = []
    for done, source in enumerate(sources):
        for part in source:
            parts.append(part)
            yield Progress("Collecting eyes", done, len(sources))
    return EyeCorpus.concatenate(parts)


def locate_mrl_eye(image: GreyImage) -> Square:
    """Return where the eye usually is in a patch of the MRL set."""
    side = len(image)
    return Square(side / 2, side * (0.5 + MRL_DROP / MRL_MARGIN), side / MRL_MARGIN)


def read_still_faces(folder: Path) -> Iterator[tuple[InputRow, GreyImage, Mesh]]:
    """Yield the label, image and mesh of each face that is found in a set of stills."""
    detector, mesh_net = FaceDetector(), MeshNet()
    rows = read_table(folder / "labels.csv", {"file", "state"}.issubset, expected="file, state")
    with zipfile.ZipFile(folder / "images.zip") as archive:
        for row in rows:
            encoded = np.frombuffer(archive.read(row.text("file")), np.uint8)
            image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE), np.uint8)
            height, width = image.shape
            area = Square(width / 2, height / 2, 1.2 * max(height, width))
            central = (f for f in detector.find(image, area) if f.distance(area) < 0.3 * width)
            meshes = (mesh_net.confirm(image, face, LIKELY_LOGIT) for face in central)
            if mesh := next(filter(None, meshes), None):
                yield row, image, mesh


def label_clip_frames(video: LabelledVideo, times_s: Seconds, ear: Points) -> NDArray[np.int8]:
    """Label the frames of a clip of `closures/`. Its blinks are found by the teacher's EAR."""
    usual = np.array([np.median(ear[np.abs(times_s - at) <= BLINK_REACH_S]) for at in times_s])
    wide = ear >= 0.85 * np.quantile(ear, 0.7)
    wide_s = np.concatenate([[-np.inf], times_s[wide], [np.inf]])
    reopens = np.diff(wide_s)[np.searchsorted(wide_s, times_s) - 1] < BLINK_REACH_S
    blinking = np.convolve(ear < BLINK_FROM * usual, np.ones(3), "same") > 0
    lowerings = "closure", "look_down", "unsure"
    near = video.within(times_s, *lowerings, "yawn", margin_s=-LABEL_ERROR_S)
    # The first that holds decides.
    conditions = [
        (video.within(times_s, "closure", margin_s=LABEL_ERROR_S), EyeLabel.CLOSED),
        (reopens & (ear < BLINK_CLOSED * usual) & (ear < 0.11), EyeLabel.CLOSED),
        (blinking, EyeLabel.UNLABELLED),
        (video.within(times_s, "look_down", margin_s=LABEL_ERROR_S), EyeLabel.DOWN),
        (video.within(times_s, *lowerings) | (near & ~wide), EyeLabel.UNLABELLED),
        (wide, EyeLabel.OPEN),
    ]
    masks, labels = zip(*conditions, strict=True)
    return np.select(masks, labels, EyeLabel.NOT_CLOSED).astype(np.int8)


def _correct_lids(lids: Points, labels: NDArray[np.int8]) -> Points:
    """Bring the teacher's outlines into line with the labels, or drop them if they conflict."""
    ear, closed = eye_aspect_ratio(lids), labels == EyeLabel.CLOSED
    true_ear = np.interp(ear, TEACHER_EAR, TRUE_EAR)
    lids = with_aspect_ratio(lids, np.where(closed, np.minimum(true_ear, MAX_CLOSED_EAR), true_ear))
    conflicting = ((labels == EyeLabel.OPEN) & (ear < 0.12)) | (closed & (ear > 0.3))
    astray = np.abs(eye_centre(lids)).max(axis=1) > 0.4
    lids[conflicting | astray | (labels == EyeLabel.HIDDEN)] = np.nan
    return lids


def read_mrl(path: Path, teacher: IrisModel) -> Iterator[EyeCorpus]:
    """Yield the infrared patches of the people who are not kept for tests."""
    mrl = read_patch_arrays(path, "subject", "glasses", "is_test")
    images, is_open, subjects, glasses = (
        mrl[name][~mrl["is_test"]] for name in ("images", "is_open", "subject", "glasses")
    )
    crops = np.stack([locate_mrl_eye(i).scaled(CROP_MARGIN).crop(i, CROP_SIZE) for i in images])
    lids = np.full((len(crops), *LIDS_SHAPE), np.nan, np.float32)
    eye = Square(CROP_SIZE / 2, CROP_SIZE / 2, CROP_SIZE / CROP_MARGIN)
    # Which eye a patch shows is not recorded, so the teacher must agree with its mirror image.
    for row in range(0, len(crops), 4):
        plain, mirrored = (teacher.fit(crops[row], eye, mirrored) for mirrored in (False, True))
        fits = np.stack([plain, mirror_lids(mirrored)])
        if np.ptp(eye_centre(fits), axis=0).max() < 0.2 and np.ptp(eye_aspect_ratio(fits)) < 0.1:
            lids[row] = fits.mean(axis=0)
    # Some of the "open" eyes are nearly closed.
    not_closed = np.where(eye_aspect_ratio(lids) > 0.26, EyeLabel.OPEN, EyeLabel.NOT_CLOSED)
    labels = np.where(is_open, not_closed, EyeLabel.CLOSED).astype(np.int8)
    people = np.array([f"mrl{s}-{g}" for s, g in zip(subjects, glasses, strict=True)])
    shared = (np.full(len(crops), value) for value in (images.shape[1] / MRL_MARGIN, "mrl"))
    yield EyeCorpus(crops, _correct_lids(lids, labels), labels, *shared, person=people)


def draw_driver(teacher: IrisModel) -> Iterator[EyeCorpus]:
    """Yield the eyes of the demo's drawn driver, whose lids and gaze are known exactly."""
    rng, camera, mesh_net = np.random.default_rng(0), DriverRenderer(), MeshNet()
    labels = (0.2, EyeLabel.OPEN), (0.7, EyeLabel.NOT_CLOSED), (0.85, EyeLabel.UNLABELLED)
    for _ in range(DRAWN_FACES):
        covered = float(rng.choice([0, 1, rng.random(), rng.random()]))
        looks_down = 0.2 < covered < 0.7 and rng.random() < 0.4
        gaze_up = -rng.uniform(15, 35) if looks_down else rng.normal(0, 5)
        head = rng.normal((0, -4, 0), (12, 10, 4)).tolist()
        image = camera.render(DriverPose(covered, rng.normal(0, 10), gaze_up, 0, *head))
        if mesh := mesh_net.confirm(image, Square(REST_X, REST_Y + 25, 220), LIKELY_LOGIT):
            label = next((label for limit, label in labels if covered < limit), EyeLabel.CLOSED)
            face = _Face.observe(image, mesh, teacher)
            # The teacher is unsure of a drawn lid, whose true height is known.
            ear = np.interp([DRAWN_EAR * max(1 - covered, 0.05)] * 2, TRUE_EAR, TEACHER_EAR)
            face = face._replace(lids=with_aspect_ratio(face.lids, ear))
            yield face.labelled(EyeLabel.DOWN if looks_down else label, "drawn", "drawn")


def _read_stills(folder: Path, teacher: IrisModel) -> Iterator[EyeCorpus]:
    # With the head far down an open eye shows only its lid, just as a nodding sleeper's does.
    by_pitch = {"-60": EyeLabel.LOWERED, "-30": EyeLabel.DOWN, "-15": EyeLabel.NOT_CLOSED}
    by_state = {"open": EyeLabel.OPEN, "closed": EyeLabel.CLOSED}
    for row, image, mesh in read_still_faces(folder):
        if (label := by_state.get(row.text("state"))) is not None:
            if folder.name == "pointing04":
                label = by_pitch.get(row.text("pitch"), label)
            person = row.text("file" if row.is_missing("person") else "person")
            yield _Face.observe(image, mesh, teacher).labelled(label, folder.name, person)


def _read_closure_clip(video: LabelledVideo, teacher: IrisModel) -> Iterator[EyeCorpus]:
    def choose(times_s: Seconds) -> NDArray[np.bool_]:
        spaced = np.diff(times_s // CLIP_STEP_S, prepend=-1) > 0
        return spaced & ~video.within(times_s, "hidden", margin_s=-LABEL_ERROR_S)

    times_s, faces = _observe_video(video, choose, teacher)
    if faces:
        labels = label_clip_frames(video, times_s, np.array([face.ear for face in faces]))
        for face, label in zip(faces, labels.tolist(), strict=True):
            yield face.labelled(label, "closures", video.person)


def _read_blink_clip(video: LabelledVideo, teacher: IrisModel) -> Iterator[EyeCorpus]:
    def choose(times_s: Seconds) -> NDArray[np.bool_]:
        wanted = video.within(times_s, "blink") | (np.arange(len(times_s)) % 8 == 0)
        return wanted & video.within(times_s, "labelled")

    times_s, faces = _observe_video(video, choose, teacher)
    masks = [video.within(times_s, "closed", margin_s=margin) for margin in (-0.002, -0.04)]
    choices = [EyeLabel.CLOSED, EyeLabel.LOWERED, EyeLabel.NOT_CLOSED]
    labels = np.select([*masks, video.within(times_s, "blink")], choices, EyeLabel.OPEN)
    for face, label in zip(faces, labels.tolist(), strict=True):
        yield face.labelled(label, "blinks", video.person)


def _observe_video(
    video: LabelledVideo, choose: Callable[[Seconds], NDArray[np.bool_]], teacher: IrisModel
) -> tuple[Seconds, list[_Face]]:
    """Return the times and the eyes of the chosen frames in which the driver is found."""
    recording, faces = load_video(video.path), {}
    tracker, times_s = DriverTracker(finish(survey_seats(recording))), recording.times.starts
    with recording.luma_reader() as reader:
        for frame in np.flatnonzero(choose(times_s)).tolist():
            image = reader.frame(frame)
            if mesh := tracker.track_frame(image, times_s.item(frame)):
                faces[frame] = _Face.observe(image, mesh, teacher)
    return times_s[list(faces)], list(faces.values())
