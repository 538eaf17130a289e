"""An endless, seeded stream of labelled patches: open eyes, closed eyes and hidden ones."""

from pathlib import Path

import cv2
import numpy as np
import skimage.data
from numpy.typing import NDArray

from ...face.square import Picture, Square
from ...face.tracker import DriverTracker
from ...video.recording import open_recording
from ..patches.patch_set import read_arrays
from .painting import Painter, Patch

OPEN, CLOSED, HIDDEN = range(3)
PHOTOGRAPHS = "brick", "camera", "clock", "coffee", "coins", "grass", "gravel", "moon", "rocket"
HIDDEN_SHARE = 0.27
VISIBLE_LIGHT_SHARE = 0.2
UNTOUCHED_SHARE = 0.15


class Examples:
    def __init__(self, data: Path, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        mrl = read_arrays(data / "eyes" / "mrl_48.npz", "subject", "glasses", "is_test")
        train = ~mrl["is_test"]
        self._infrared, self._infrared_open = mrl["images"][train], mrl["is_open"][train]
        groups = np.column_stack([mrl["subject"], mrl["glasses"]])[train]
        self._weights = np.cumsum(_balancing_weights(groups, self._infrared_open))
        cew = read_arrays(data / "eyes" / "cew_24.npz")
        self._visible, self._visible_open = cew["images"], cew["is_open"]
        self._face_parts = _face_parts(data / "containers" / "face_mpegts.mts", self._rng)
        scenery = [getattr(skimage.data, name)() for name in PHOTOGRAPHS]
        grey = [cv2.cvtColor(p, cv2.COLOR_RGB2GRAY) if p.ndim == 3 else p for p in scenery]
        self._painter = Painter([np.asarray(p, np.uint8) for p in grey], self._rng)

    def batch(self, size: int) -> tuple[Picture, NDArray[np.int64]]:
        patches, labels = zip(*(self._example() for _ in range(size)), strict=True)
        return np.stack(patches), np.array(labels, np.int64)

    def _example(self) -> tuple[Picture, int]:
        paint = self._painter
        patch, label = self._eye()
        if paint.chance(0.35):
            patch = paint.narrow(patch)
        if paint.chance(0.15):
            patch = paint.pale(patch)
        if paint.chance(HIDDEN_SHARE):
            patch, label = self._hide(patch), HIDDEN
        elif paint.chance(UNTOUCHED_SHARE):
            return paint.photograph(patch), label
        if paint.chance(0.3):
            patch = paint.glasses(patch)
        if paint.chance(0.25):
            patch = paint.glints(patch)
        if paint.chance(0.1):
            patch = paint.edge_of_face(patch)
        if paint.chance(0.06):
            patch = paint.hair(patch, strands=3)
        return paint.photograph(patch), label

    def _eye(self) -> tuple[Patch, int]:
        if self._painter.chance(VISIBLE_LIGHT_SHARE):
            index = self._rng.integers(len(self._visible))
            patch = self._painter.reframe(self._visible[index], (0.95, 1.4))
            return patch, OPEN if self._visible_open[index] else CLOSED
        index = self._infrared_index()
        patch = self._painter.reframe(self._infrared[index], (0.7, 1.08), drop=0.04)
        return patch, OPEN if self._infrared_open[index] else CLOSED

    def _infrared_index(self) -> int:
        return int(np.searchsorted(self._weights, self._rng.random() * self._weights[-1]))

    def _hide(self, patch: Patch) -> Patch:
        paint = self._painter
        ways = [
            (0.36, lambda: paint.dark_lens(patch)),
            (0.08, lambda: paint.erase(patch)),
            (0.12, lambda: paint.hand(patch)),
            (0.10, lambda: paint.glare(patch)),
            (0.08, lambda: paint.cover(patch)),
            (0.04, lambda: paint.hair(patch, strands=70)),
            (0.14, paint.scenery),
            (0.14, self._face_part),
            (0.10, self._beside_an_eye),
        ]
        shares = np.cumsum([share for share, _ in ways])
        return ways[int(np.searchsorted(shares, self._rng.random() * shares[-1]))][1]()

    def _face_part(self) -> Patch:
        part = self._face_parts[self._rng.integers(len(self._face_parts))]
        return self._painter.reframe(part, (0.7, 1.0))

    def _beside_an_eye(self) -> Patch:
        """Infrared brow or cheek, from the top or the bottom of a patch."""
        picture = self._infrared[self._infrared_index()]
        left = self._rng.integers(0, 24)
        strip = picture[:15] if self._painter.chance(0.6) else picture[-11:]
        part = cv2.resize(strip[:, left : left + 24], (48, 48))
        return self._painter.reframe(np.asarray(part, np.uint8), (0.8, 1.0))


def _balancing_weights(groups: NDArray[np.uint8], is_open: NDArray[np.bool_]) -> NDArray:
    """Many people were filmed almost only open or only closed, so a face gives its label away.

    Rare pairs of person and label are drawn more often, and both labels equally.
    """
    cells = np.column_stack([groups, is_open])
    _, cell, counts = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    weights = np.maximum(counts[cell], 30) ** -0.6
    return weights / np.where(is_open, weights[is_open].sum(), weights[~is_open].sum())


def _face_parts(path: Path, rng: np.random.Generator) -> list[Picture]:
    """Nose, mouth, ears, hairline and the edge of the head, at the scale of an eye patch."""
    recording, tracker, parts = open_recording(path), DriverTracker(), []
    with recording.reader(grey=True) as reader:
        for frame in np.linspace(0, len(recording.times) - 1, 12).astype(int):
            picture = reader.frame(int(frame))
            for mesh in tracker.faces_in(picture):
                face, eyes = mesh.square, mesh.eyes
                for x, y in face.to_picture(rng.uniform(-0.65, 0.65, (300, 2)).astype(np.float32)):
                    part = Square(x, y, eyes[0].side * rng.uniform(1.2, 2.2), rng.normal(0, 0.4))
                    if all(part.distance(eye) > 0.62 * part.side for eye in eyes):
                        parts.append(part.cut(picture, 48))
    return parts
