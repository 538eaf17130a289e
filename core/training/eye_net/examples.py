"""Draw augmented training examples for the eye net from the corpus, with a seeded generator."""

import math
from typing import NamedTuple

import cv2
import numpy as np
import skimage.data
from numpy.typing import NDArray

from ...signals.face import (
    IRIS,
    LIDS_SHAPE,
    LOWER_LID,
    PATCH_MARGIN,
    PATCH_SIZE,
    RADIUS,
    UPPER_LID,
    GreyImage,
    Points,
    eye_aspect_ratio,
    eye_centre,
)
from ...utils import Job, Progress
from .augmentation import Patch, PatchAugmenter
from .corpus import CROP_MARGIN, CROP_SIZE, EyeCorpus, EyeLabel

PHOTOGRAPHS = "brick", "camera", "clock", "coffee", "coins", "grass", "gravel", "moon", "rocket"
HIDDEN_SHARE = 0.14
PIXELS_PER_EYE = CROP_SIZE / CROP_MARGIN
CROP_GRID = (np.arange(CROP_SIZE, dtype=np.float32) + 0.5) / PIXELS_PER_EYE - CROP_MARGIN / 2

ANY = tuple(EyeLabel)
NOT_CLOSED = EyeLabel.OPEN, EyeLabel.NOT_CLOSED
MOVED_LID, TURNED_EYE = "moved lid", "turned eye"
"""Not sources of their own: open eyes of the stills, redrawn lowered or looking aside."""
Mix = list[tuple[str, tuple[EyeLabel, ...], float]]
"""Sources and labels, each with its share of the examples."""
STILLS: Mix = [
    ("mrl", (EyeLabel.CLOSED,), 21),
    ("mrl", NOT_CLOSED, 21),
    ("cew_closed", ANY, 11),
    ("cew_open", ANY, 6),
    ("london", ANY, 2),
    ("masks", ANY, 2),
    ("nir_kalabis", ANY, 3),
    ("bus_cab", ANY, 5),
    ("pointing04", NOT_CLOSED, 7),
    ("pointing04", (EyeLabel.DOWN,), 6),
    ("pointing04", (EyeLabel.LOWERED,), 2),
    ("pointing04", (EyeLabel.HIDDEN,), 1),
    ("drawn", ANY, 4),
    (MOVED_LID, ANY, 12),
    (TURNED_EYE, ANY, 2),
]
CLIPS: Mix = [
    ("closures", (EyeLabel.CLOSED,), 24),
    ("closures", (EyeLabel.DOWN,), 20),
    ("closures", (EyeLabel.OPEN,), 12),
    ("closures", (EyeLabel.NOT_CLOSED,), 14),
    ("closures", (EyeLabel.UNLABELLED, EyeLabel.HIDDEN), 4),
    ("blinks", (EyeLabel.CLOSED,), 11),
    ("blinks", (EyeLabel.NOT_CLOSED, EyeLabel.LOWERED), 10),
    ("blinks", (EyeLabel.OPEN,), 5),
]


class EyeExamples(NamedTuple):
    """Patches as the net sees them, with their targets."""

    patches: NDArray[np.uint8]
    lids: NDArray[np.float16]
    label: NDArray[np.int8]
    row: NDArray[np.intp]
    """The row of the corpus that each was made from."""


def make_examples(corpus: EyeCorpus, mix: Mix, count: int, seed: int) -> Job[EyeExamples]:
    """Draw `count` eyes in the shares of `mix`, and augment each at random."""
    rng = np.random.default_rng(seed)
    maker = ExampleMaker(rng)
    shares = np.array([share for *_, share in mix])
    parts = rng.choice(len(mix), count, p=shares / shares.sum())
    rows = np.empty(count, np.intp)
    for part, (source, labels, _) in enumerate(mix):
        chosen = (
            _can_be_redrawn(corpus)
            if source in (MOVED_LID, TURNED_EYE)
            else corpus.source == source
        )
        among = np.flatnonzero(chosen & np.isin(corpus.label, labels))
        weights = _balancing_weights(corpus.person[among])
        rows[parts == part] = rng.choice(among, (parts == part).sum(), p=weights)
    patches = np.empty((count, PATCH_SIZE, PATCH_SIZE), np.uint8)
    examples = EyeExamples(
        patches, np.empty((count, *LIDS_SHAPE), np.float16), corpus.label[rows], rows
    )
    for index, (row, part) in enumerate(zip(rows.tolist(), parts.tolist(), strict=True)):
        crop, lids, label = corpus.crops[row], corpus.lids[row], EyeLabel(corpus.label[row])
        if mix[part][0] == MOVED_LID:
            crop, lids, label = maker.move_lid(crop, lids)
        elif mix[part][0] == TURNED_EYE:
            crop, lids = maker.turn_eye(crop, lids)
        patches[index], examples.lids[index], examples.label[index] = maker.augment(
            crop, lids, label, float(corpus.width_px[row]), corpus.source[row] == "mrl"
        )
        if index % 100 == 0:
            yield Progress("Augmenting eyes", index, count)
    return examples


def _can_be_redrawn(corpus: EyeCorpus) -> NDArray[np.bool_]:
    stills = np.isin(corpus.source, ["london", "cew_open", "masks", "nir_kalabis", "pointing04"])
    return stills & (corpus.label == EyeLabel.OPEN) & (eye_aspect_ratio(corpus.lids) > 0.24)


def _balancing_weights(people: NDArray[np.str_]) -> NDArray[np.float64]:
    """Draw people with few rows more often, so that a face does not give its label away."""
    _, person, counts = np.unique(people, return_inverse=True, return_counts=True)
    weights = np.maximum(counts[person], 20) ** -0.7
    return weights / weights.sum()


def _trace_lids(lids: Points) -> tuple[Points, Points]:
    """Return the height of the upper and the lower lid in each column of a crop."""
    upper, lower = lids[[0, *range(15, 7, -1)]], lids[:9]
    return np.interp(CROP_GRID, *upper.T), np.interp(CROP_GRID, *lower.T)


class ExampleMaker:
    """Turns a crop into a patch that another driver, pose or camera could have given."""

    def __init__(self, rng: np.random.Generator) -> None:
        scenery = [getattr(skimage.data, name)() for name in PHOTOGRAPHS]
        grey = [cv2.cvtColor(p, cv2.COLOR_RGB2GRAY) if p.ndim == 3 else p for p in scenery]
        self._rng, self._augmenter = (
            rng,
            PatchAugmenter([np.asarray(p, np.uint8) for p in grey], rng),
        )

    def augment(
        self, crop: GreyImage, lids: Points, label: EyeLabel, eye_px: float, tight: bool
    ) -> tuple[GreyImage, Points, EyeLabel]:
        """A `tight` crop has little real image around the eye."""
        augmenter = self._augmenter
        patch, lids = self._reframe(crop, lids, tight)
        if augmenter.with_probability(0.15):
            patch = augmenter.lighten_shadows(patch)
        if augmenter.with_probability(HIDDEN_SHARE):
            patch, lids, label = self._hide(patch, crop, tight), lids * np.nan, EyeLabel.HIDDEN
        if augmenter.with_probability(0.16 if tight else 0.03):
            patch = augmenter.add_infrared_glasses(patch)
        elif augmenter.with_probability(0.2):
            patch = augmenter.add_glasses(patch)
        if augmenter.with_probability(0.05):
            patch = augmenter.add_fringe(patch, augmenter.uniform(-0.7, -0.25))
        if augmenter.with_probability(0.2):
            patch = augmenter.add_glints(patch)
        if augmenter.with_probability(0.06):
            patch = augmenter.add_face_edge(patch)
        if augmenter.with_probability(0.05):
            patch = augmenter.add_hair(patch, strands=4)
        return (
            augmenter.simulate_camera(patch, eye_px, sharp=augmenter.with_probability(0.35)),
            lids,
            label,
        )

    def move_lid(self, crop: GreyImage, lids: Points) -> tuple[GreyImage, Points, EyeLabel]:
        """Draw the upper lid down over an open eye: part of the way, or until it is closed."""
        augmenter = self._augmenter
        closes, looks_down = augmenter.with_probability(0.35), augmenter.with_probability(0.6)
        covered = 1.0 if closes else augmenter.uniform(0.3 if looks_down else 0.1, 0.72)
        upper, lower = _trace_lids(lids)
        gap, y = np.maximum(lower - upper, 0), CROP_GRID[:, None]
        # The outline is a little off, so a closing lid starts higher and goes further.
        spare = np.minimum(gap, 0.06) * (1 if closes else 0.3)
        upper, drop = upper - spare, gap * covered + spare * (1.3 if closes else 1)
        skin = 1 - (upper + drop - y - 0.03) / (drop + augmenter.uniform(0.1, 0.25))
        rolled = drop * (0.8 if looks_down else 0) * (y < lower)
        shift = np.where(y <= upper + drop, drop * skin.clip(0, 1), rolled)
        columns = np.tile(np.arange(CROP_SIZE, dtype=np.float32), (CROP_SIZE, 1))
        rows = (columns.T - shift * PIXELS_PER_EYE).astype(np.float32)
        moved = cv2.remap(crop, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        lashes = np.exp(-(((y - upper - drop) / augmenter.uniform(0.03, 0.07)) ** 2))
        moved = moved * (1 - augmenter.uniform(0.2, 0.65) * lashes * np.minimum(gap / 0.08, 1))
        lids = lids.copy()
        lids[UPPER_LID] += (lids[LOWER_LID] - lids[UPPER_LID]) * min(covered, 0.93)
        lids[IRIS, 1] += 0.8 * drop.max() * looks_down
        lowered = EyeLabel.DOWN if looks_down else EyeLabel.NOT_CLOSED
        return np.asarray(moved, np.uint8), lids, EyeLabel.CLOSED if closes else lowered

    def turn_eye(self, crop: GreyImage, lids: Points) -> tuple[GreyImage, Points]:
        """Redraw an eye with its iris in a corner, so that it shows little but its white."""
        augmenter, lids = self._augmenter, lids.copy()
        upper, lower = _trace_lids(lids)
        x, y = CROP_GRID[None, :], CROP_GRID[:, None]
        opening = np.clip(np.minimum(y - upper, lower - y) / 0.06, 0, 1)
        side = 1 if augmenter.with_probability(0.5) else -1
        lids[IRIS, 0] = eye_centre(lids)[0] + side * augmenter.uniform(0.22, 0.45)
        from_iris = np.hypot((x - lids[IRIS, 0]) * 1.3, y - lids[IRIS, 1])
        iris = np.clip((lids[RADIUS, 0] - from_iris) / 0.05 + 0.5, 0, 1)
        white = np.median(crop) * augmenter.uniform(0.9, 1.6)
        ball = white * (1 - iris * augmenter.uniform(0.6, 0.9))
        return np.clip(crop + (ball - crop) * opening, 0, 255).astype(np.uint8), lids

    def _reframe(self, crop: GreyImage, lids: Points, tight: bool) -> tuple[Patch, Points]:
        """Shift, turn, zoom, foreshorten and bend, and move the outline to match."""
        augmenter, rng = self._augmenter, self._rng
        centre = np.nan_to_num(eye_centre(lids))
        angle = rng.normal(0, 0.3 if augmenter.with_probability(0.15) else 0.12)
        zoom = math.exp(rng.normal(0.04 * tight, 0.11))
        wide = zoom * (
            augmenter.uniform(0.6, 1)
            if augmenter.with_probability(0.2)
            else augmenter.uniform(0.93, 1.07)
        )
        tall = zoom * (
            augmenter.uniform(0.68, 1)
            if augmenter.with_probability(0.3)
            else augmenter.uniform(0.92, 1.12)
        )
        cos, sin = math.cos(angle), math.sin(angle)
        axes = np.array([[cos * wide, -sin * tall], [sin * wide, cos * tall]])
        place = rng.normal(0, 0.17 if augmenter.with_probability(0.25) and not tight else 0.06, 2)
        augmenter.centre_on(*place.tolist())
        scale = PATCH_SIZE / PATCH_MARGIN
        origin = place - axes @ (centre + (CROP_SIZE - 1) / 2 / PIXELS_PER_EYE)
        warp = np.column_stack(
            [axes * scale / PIXELS_PER_EYE, origin * scale + PATCH_SIZE / 2 - 0.5]
        )
        # Real crops lose their margin now and then too, or a plain border would mark infrared.
        if not tight and augmenter.with_probability(0.15):
            crop = np.pad(crop[14:-16, 15:-15], ((14, 16), (15, 15)), mode="edge")
        size = PATCH_SIZE, PATCH_SIZE
        patch = cv2.warpAffine(crop, warp, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
        moved = (lids - centre) @ axes.T + place
        moved[RADIUS] = lids[RADIUS] * zoom
        return patch.astype(np.float32), moved

    def _hide(self, patch: Patch, crop: GreyImage, tight: bool) -> Patch:
        augmenter = self._augmenter
        ways = [
            (0.45, lambda: augmenter.add_sunglasses(patch)),
            (0.07, lambda: augmenter.erase_eye(patch)),
            (0.13, lambda: augmenter.add_hand(patch)),
            (0.09, lambda: augmenter.add_glare(patch)),
            (0.07, lambda: augmenter.add_occluder(patch)),
            (0.04, lambda: augmenter.add_hair(patch, strands=70)),
            (0.08, lambda: augmenter.add_fringe(patch, augmenter.uniform(0.3, 0.8))),
            (0.08, augmenter.draw_scenery),
            (0.0 if tight else 0.18, lambda: self._beside_the_eye(crop)),
        ]
        shares = np.cumsum([share for share, _ in ways])
        return ways[int(np.searchsorted(shares, self._rng.random() * shares[-1]))][1]()

    def _beside_the_eye(self, crop: GreyImage) -> Patch:
        """The brow or the cheek. A brow is a dark line too, and must not pass for a closed eye."""
        left = self._rng.integers(5, 30)
        strip = crop[:27] if self._augmenter.with_probability(0.6) else crop[-27:]
        part = np.pad(strip[:, left : left + 38], ((5, 5), (0, 0)), mode="edge")
        return cv2.resize(part, (PATCH_SIZE, PATCH_SIZE)).astype(np.float32)
