"""Draw the eye net's training patches: open, closed and hidden eyes."""

from pathlib import Path

import cv2
import numpy as np
import skimage.data
from numpy.typing import NDArray

from ...signals.face import DriverTracker, GreyImage, Square
from ...video.sources import load_video
from ..patches.patch_set import read_patch_arrays
from .augmentation import Patch, PatchAugmenter

OPEN, CLOSED, HIDDEN = range(3)
PHOTOGRAPHS = "brick", "camera", "clock", "coffee", "coins", "grass", "gravel", "moon", "rocket"
HIDDEN_FRACTION = 0.27
VISIBLE_LIGHT_FRACTION = 0.2
UNTOUCHED_FRACTION = 0.15


class EyePatchSampler:
    """An endless, seeded stream of augmented patches from the MRL and CEW data sets."""

    def __init__(self, data: Path, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        mrl = read_patch_arrays(data / "eyes" / "mrl_48.npz", "subject", "glasses", "is_test")
        train = ~mrl["is_test"]
        self._infrared, self._infrared_open = mrl["images"][train], mrl["is_open"][train]
        groups = np.column_stack([mrl["subject"], mrl["glasses"]])[train]
        self._weights = np.cumsum(_balancing_weights(groups, self._infrared_open))
        cew = read_patch_arrays(data / "eyes" / "cew_24.npz")
        self._visible, self._visible_open = cew["images"], cew["is_open"]
        self._face_parts = _cut_face_parts(data / "containers" / "face_mpegts.mts", self._rng)
        scenery = [getattr(skimage.data, name)() for name in PHOTOGRAPHS]
        grey = [cv2.cvtColor(p, cv2.COLOR_RGB2GRAY) if p.ndim == 3 else p for p in scenery]
        self._augmenter = PatchAugmenter([np.asarray(p, np.uint8) for p in grey], self._rng)

    def draw_batch(self, size: int) -> tuple[GreyImage, NDArray[np.int64]]:
        """Return `size` grey patches, and their labels: `OPEN`, `CLOSED` or `HIDDEN`."""
        patches, labels = zip(*(self._draw_example() for _ in range(size)), strict=True)
        return np.stack(patches), np.array(labels, np.int64)

    def _draw_example(self) -> tuple[GreyImage, int]:
        augmenter = self._augmenter
        patch, label = self._draw_eye()
        if augmenter.with_probability(0.35):
            patch = augmenter.narrow_eye(patch)
        if augmenter.with_probability(0.15):
            patch = augmenter.lighten_shadows(patch)
        if augmenter.with_probability(HIDDEN_FRACTION):
            patch, label = self._hide(patch), HIDDEN
        elif augmenter.with_probability(UNTOUCHED_FRACTION):
            return augmenter.simulate_camera(patch), label
        if augmenter.with_probability(0.3):
            patch = augmenter.add_glasses(patch)
        if augmenter.with_probability(0.25):
            patch = augmenter.add_glints(patch)
        if augmenter.with_probability(0.1):
            patch = augmenter.add_face_edge(patch)
        if augmenter.with_probability(0.06):
            patch = augmenter.add_hair(patch, strands=3)
        return augmenter.simulate_camera(patch), label

    def _draw_eye(self) -> tuple[Patch, int]:
        if self._augmenter.with_probability(VISIBLE_LIGHT_FRACTION):
            index = self._rng.integers(len(self._visible))
            patch = self._augmenter.reframe(self._visible[index], (0.95, 1.4))
            return patch, OPEN if self._visible_open[index] else CLOSED
        index = self._draw_infrared_index()
        patch = self._augmenter.reframe(self._infrared[index], (0.7, 1.08), drop=0.04)
        return patch, OPEN if self._infrared_open[index] else CLOSED

    def _draw_infrared_index(self) -> int:
        return int(np.searchsorted(self._weights, self._rng.random() * self._weights[-1]))

    def _hide(self, patch: Patch) -> Patch:
        """Cover the eye, or replace the patch with something that is not an eye."""
        augmenter = self._augmenter
        occlusions = [
            (0.36, lambda: augmenter.add_sunglasses(patch)),
            (0.08, lambda: augmenter.erase_eye(patch)),
            (0.12, lambda: augmenter.add_hand(patch)),
            (0.10, lambda: augmenter.add_glare(patch)),
            (0.08, lambda: augmenter.add_occluder(patch)),
            (0.04, lambda: augmenter.add_hair(patch, strands=70)),
            (0.14, augmenter.draw_scenery),
            (0.14, self._draw_face_part),
            (0.10, self._draw_brow_or_cheek),
        ]
        cumulative = np.cumsum([weight for weight, _ in occlusions])
        return occlusions[int(np.searchsorted(cumulative, self._rng.random() * cumulative[-1]))][
            1
        ]()

    def _draw_face_part(self) -> Patch:
        part = self._face_parts[self._rng.integers(len(self._face_parts))]
        return self._augmenter.reframe(part, (0.7, 1.0))

    def _draw_brow_or_cheek(self) -> Patch:
        """Return an infrared brow or cheek, from the top or the bottom of a patch."""
        image = self._infrared[self._draw_infrared_index()]
        left = self._rng.integers(0, 24)
        strip = image[:15] if self._augmenter.with_probability(0.6) else image[-11:]
        part = cv2.resize(strip[:, left : left + 24], (48, 48))
        return self._augmenter.reframe(np.asarray(part, np.uint8), (0.8, 1.0))


def _balancing_weights(groups: NDArray[np.uint8], is_open: NDArray[np.bool_]) -> NDArray:
    """Return sampling weights that favour rare pairs of person and label, and balance the labels.

    Many people were filmed almost only with open or only with closed eyes, so a face would give its
    label away.
    """
    cells = np.column_stack([groups, is_open])
    _, cell, counts = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    weights = np.maximum(counts[cell], 30) ** -0.6
    return weights / np.where(is_open, weights[is_open].sum(), weights[~is_open].sum())


def _cut_face_parts(path: Path, rng: np.random.Generator) -> list[GreyImage]:
    """Cut patches of nose, mouth, ears and hairline from a video, at the scale of an eye patch."""
    recording, tracker, parts = load_video(path), DriverTracker(), []
    with recording.reader(grey=True) as reader:
        for frame in np.linspace(0, len(recording.times) - 1, 12).astype(int):
            image = reader.frame(int(frame))
            for mesh in tracker.find_faces(image):
                face, eyes = mesh.square, mesh.eyes
                for x, y in face.to_image(rng.uniform(-0.65, 0.65, (300, 2)).astype(np.float32)):
                    part = Square(x, y, eyes[0].side * rng.uniform(1.2, 2.2), rng.normal(0, 0.4))
                    if all(part.distance(eye) > 0.62 * part.side for eye in eyes):
                        parts.append(part.crop(image, 48))
    return parts
