"""Augment eye patches with what a cabin does to them: glasses, glare, hands, hair, a poor camera.

Patches are floats from 0 to 255, with the eye near their middle.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from ...signals.face import PATCH_MARGIN, PATCH_SIZE, GreyImage, Square

Patch = NDArray[np.floating]
EYE_UNITS = 30
"""Sizes and positions here are in units of which this many make an eye's width."""
UNITS_PER_PIXEL = EYE_UNITS * PATCH_MARGIN / PATCH_SIZE
GRID = (np.arange(PATCH_SIZE, dtype=np.float32) + 0.5 - PATCH_SIZE / 2) * UNITS_PER_PIXEL


class PatchAugmenter:
    """Random changes to a patch, all drawn from one seeded generator."""

    def __init__(self, scenery: list[GreyImage], rng: np.random.Generator) -> None:
        """`scenery` is photographs without eyes, which serve as reflections and occluders."""
        self._scenery = scenery
        self._rng = rng
        self._x, self._y = GRID[None, :], GRID[:, None]

    def centre_on(self, x: float, y: float) -> None:
        """Say where the next patch's eye is, in eye widths from its middle."""
        self._x, self._y = GRID[None, :] - x * EYE_UNITS, GRID[:, None] - y * EYE_UNITS

    def with_probability(self, probability: float) -> bool:
        return self._rng.random() < probability

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self._rng.random()

    def draw_scenery(self) -> Patch:
        """Return a random square of one of the photographs."""
        image = self._scenery[self._rng.integers(len(self._scenery))]
        height, width = image.shape
        side = min(self.uniform(16, 130), height, width)
        x, y = self.uniform(side / 2, width - side / 2), self.uniform(side / 2, height - side / 2)
        return Square(x, y, side, self.uniform(0, 6.3)).crop(image, PATCH_SIZE).astype(np.float32)

    def add_glasses(self, patch: Patch) -> Patch:
        """Add a clear lens, with a haze of reflections and a rim that may run along the lid."""
        low = self.with_probability(0.45)
        lens, rim = self._draw_lens_masks(
            low, far=self.with_probability(0.1), heavy=not low and self.with_probability(0.4)
        )
        if self.with_probability(0.6):
            haze = self.draw_scenery() * np.float32(patch.mean() / 128)
            patch = _blend(patch, haze, lens * self.uniform(0.03, 0.3))
        return self._add_rim(patch, rim, dark_probability=0.7)

    def add_infrared_glasses(self, patch: Patch) -> Patch:
        """Add a heavy frame and a hazy lens, whose glints make the camera underexpose the eye."""
        lens, rim = self._draw_lens_masks(low=False, far=False, heavy=True)
        patch = _blend(patch, patch.mean() * self.uniform(0.7, 1), lens * self.uniform(0.2, 0.6))
        return self.add_glints(self._add_rim(patch, rim, dark_probability=1), strength=4)

    def add_glints(self, patch: Patch, strength: float = 1) -> Patch:
        """Add small reflections of the lamps, which leave the lids in view."""
        for _ in range(self._rng.integers(1, 4)):
            x, y = self._rng.normal(0, 10, 2)
            spot = self._draw_blob(x, y, self.uniform(0.8, 4.5), self.uniform(0.8, 2.8))
            patch = patch + spot * np.float32(strength * self.uniform(40, 400))
        return patch

    def add_glare(self, patch: Patch) -> Patch:
        """Add a reflection that hides the eye."""
        x, y = self._rng.normal(0, 2, 2)
        cover = np.minimum(2 * self._draw_blob(x, y, self.uniform(10, 26), self.uniform(6, 16)), 1)
        level = min(float(patch.mean()) * self.uniform(1.3, 4), 300)
        return _blend(patch, level + self.draw_scenery() * np.float32(self.uniform(0, 0.4)), cover)

    def add_sunglasses(self, patch: Patch) -> Patch:
        """Add a dark lens that reflects the windows and the driver's hands."""
        lens, rim = self._draw_lens_masks(
            low=False, far=self.with_probability(0.45), heavy=self.with_probability(0.6)
        )
        skin = float(patch.mean())
        glass = np.full_like(patch, skin * self.uniform(0.03, 0.5))
        for _ in range(self._rng.integers(0, 4)):
            shine = self.draw_scenery() if self.with_probability(0.6) else self._draw_clouds()
            shine = (shine - shine.mean()) / (shine.std() + 1) - self.uniform(-0.5, 1.2)
            shine = np.clip(shine * self.uniform(0.4, 4), 0, 1)
            glass += shine * np.float32(skin * self.uniform(0.2, 0.9) ** 2)
        for _ in range(self._rng.integers(0, 3)):
            x, y = self._rng.normal(0, 11, 2)
            window = self._draw_blob(x, y, self.uniform(3, 20), self.uniform(1.5, 5)) > 0.5
            glass += window * np.float32(skin * self.uniform(0.2, 1.6))
        return self._add_rim(_blend(patch, glass, lens), rim, dark_probability=0.4)

    def lighten_shadows(self, patch: Patch) -> Patch:
        """Lighten the dark parts, as infrared does to an iris and to lashes."""
        skin = cv2.GaussianBlur(patch, (0, 0), 4)
        return np.maximum(patch, skin + (patch - skin) * self.uniform(0.35, 0.8))

    def erase_eye(self, patch: Patch) -> Patch:
        """Replace the eye by bare skin, so that a missing iris is not enough to call it closed."""
        mask = np.minimum(2.5 * self._draw_blob(0, 0, 22, self.uniform(10, 14)), 1)
        return _blend(
            patch, cv2.GaussianBlur(patch, (0, 0), self.uniform(5, 8)).astype(np.float32), mask
        )

    def add_hand(self, patch: Patch) -> Patch:
        """Lay fingers side by side across the eye."""
        angle, width = self.uniform(0, 6.3), self.uniform(12, 34)
        across = self._x * np.cos(angle) + self._y * np.sin(angle)
        roundness = np.abs(np.sin(across * np.pi / width + self.uniform(0, 3))) ** 0.4
        depth = self.uniform(0.1, 0.7)
        skin = patch.mean() * self.uniform(0.7, 1.6) * (1 - depth + depth * roundness)
        skin = skin * (1 + (self.draw_scenery() - 128) * self.uniform(0, 0.002))
        return _blend(patch, skin, np.clip((across + self.uniform(13, 40)) / 2, 0, 1))

    def add_hair(self, patch: Patch, strands: int) -> Patch:
        """Draw dark strands of hair from the top of the patch."""
        mask = np.zeros((PATCH_SIZE, PATCH_SIZE), np.uint8)
        slant = self._rng.normal(0, 15)
        for x in self._rng.uniform(-6, PATCH_SIZE + 6, strands):
            end = round(x + slant + self._rng.normal(0, 4)), round(self.uniform(24, 55))
            shade, width = round(self.uniform(150, 255)), int(self._rng.integers(1, 3))
            cv2.line(mask, (round(x - slant), -5), end, shade, width, cv2.LINE_AA)
        return _blend(patch, patch.mean() * self.uniform(0.1, 0.5), mask / np.float32(255))

    def add_fringe(self, patch: Patch, down_to: float) -> Patch:
        """Add dark hair, or the peak of a cap, from the top to so many eye widths below the eye."""
        strands = cv2.resize(self._rng.random((2, 16), np.float32), (PATCH_SIZE, PATCH_SIZE))
        edge = down_to * EYE_UNITS + (strands - 0.5) * self.uniform(0, 12)
        edge = edge + self._x * self._rng.normal(0, 0.15)
        hair = patch.mean() * self.uniform(0.1, 0.5) * (0.7 + 0.6 * strands)
        return _blend(patch, hair, np.clip((edge - self._y) / self.uniform(2, 7), 0, 1))

    def add_occluder(self, patch: Patch) -> Patch:
        """Cover the eye with an object or a plain mask."""
        x, y = self._rng.normal(0, 2, 2)
        mask = self._draw_blob(x, y, self.uniform(18, 40), self.uniform(12, 30)) > 0.5
        occluder = (
            self.draw_scenery()
            if self.with_probability(0.5)
            else np.full_like(patch, self.uniform(0, 255))
        )
        return _blend(patch, occluder, mask.astype(np.float32))

    def add_face_edge(self, patch: Patch) -> Patch:
        """Show the cabin beyond the temple, as it is seen beside the far eye."""
        edge = self.uniform(13, 26) + self._y * self._rng.normal(0, 0.2)
        background = self.draw_scenery() * np.float32(self.uniform(0.05, 1.5))
        return _blend(patch, background, np.clip((self._x - edge) / 2, 0, 1))

    def simulate_camera(self, patch: Patch, eye_px: float, sharp: bool) -> GreyImage:
        """Add uneven light, blur, noise and compression, and shrink the eye as far as 10 pixels.

        `eye_px` is the eye's width in its source. A `sharp` patch keeps its fine detail.
        """
        slope_x, slope_y = self._rng.normal(0, 0.006, 2).tolist()
        light = np.exp(slope_x * self._x) * np.exp(slope_y * self._y)
        patch = (np.maximum(patch, 0) * light / (float(patch.mean()) + 1)).astype(np.float32)
        level = self.uniform(20, 220 if self.with_probability(0.3) else 130)
        patch = np.asarray(cv2.pow(patch, self.uniform(0.55, 1.7)), np.float32) * level
        if self.with_probability(0.08):
            length = int(self._rng.integers(2, 5))
            kernel = (length, 1) if self.with_probability(0.5) else (1, length - 1)
            patch = np.asarray(cv2.blur(patch, kernel), np.float32)
        if not sharp and self.with_probability(0.3):
            patch = cv2.GaussianBlur(patch, (0, 0), self.uniform(0.4, 1.1)).astype(np.float32)
        shrunk = not sharp and eye_px > 16 and self.with_probability(0.5)
        size = round(PATCH_MARGIN * self.uniform(9.5, 19)) if shrunk else PATCH_SIZE
        small = cv2.resize(patch, (size, size), interpolation=cv2.INTER_AREA)
        if self.with_probability(0.25):
            small = small + (small - cv2.GaussianBlur(small, (0, 0), 1.2)) * self.uniform(0.3, 1.5)
        if self.with_probability(0.45):
            share = self.uniform(0, 0.4 if sharp else 0.55) ** 2
            noise = share * float(np.minimum(small, 255).std())
            small = small + noise * self._rng.standard_normal(small.shape, np.float32)
        image = np.clip(small, 0, 255).astype(np.uint8)
        if not sharp and self.with_probability(0.3):
            quality = [cv2.IMWRITE_JPEG_QUALITY, round(self.uniform(35, 90))]
            image = cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_GRAYSCALE)
        return np.asarray(cv2.resize(np.asarray(image), (PATCH_SIZE, PATCH_SIZE)), np.uint8)

    def _draw_lens_masks(self, low: bool, far: bool, heavy: bool) -> tuple[Patch, Patch]:
        """Return the masks of a lens and of its rim.

        `low` glasses have slid down the nose. A `far` lens is foreshortened, and the near one shows
        beside it.
        """
        half_width = self.uniform(13, 22) if far else self.uniform(20, 38)
        half_height = self.uniform(14, 28)
        top = self.uniform(-13, -3) if low else -half_height * self.uniform(0.7, 1.2)
        across, down = self._x - self._rng.normal(0, 3), self._y - top - half_height
        down = down + across * self._rng.normal(0, 0.1)
        if far:
            across = np.minimum(
                np.abs(across), np.abs(across + 2 * half_width + self.uniform(2, 9))
            )
        squareness = self.uniform(2, 4)
        radius = (
            np.abs(across / half_width) ** squareness + np.abs(down / half_height) ** squareness
        ) ** (1 / squareness)
        outside = (radius - 1) * half_height
        thickness = self.uniform(1.3, 3) if heavy else self.uniform(0.7, 1.5)
        return np.clip(0.5 - outside, 0, 1), np.clip(thickness - np.abs(outside), 0, 1)

    def _add_rim(self, patch: Patch, rim: Patch, dark_probability: float) -> Patch:
        shade = (
            self.uniform(0.1, 0.7)
            if self.with_probability(dark_probability)
            else self.uniform(1.3, 3)
        )
        sheen = 1 + self.uniform(0, 0.7) * np.sin(self._x / self.uniform(2, 9) + self.uniform(0, 6))
        return _blend(patch, patch.mean() * shade * sheen, rim)

    def _draw_clouds(self) -> Patch:
        coarse = self._rng.random(self._rng.integers(3, 14, 2), np.float32) * 255
        return cv2.resize(coarse, (PATCH_SIZE, PATCH_SIZE), interpolation=cv2.INTER_CUBIC).astype(
            np.float32
        )

    def _draw_blob(self, x: float, y: float, width: float, height: float) -> Patch:
        across = self._x - x
        down = self._y - y + across * self._rng.normal(0, 0.2)
        return np.exp(-0.7 * ((across / width) ** 2 + (down / height) ** 2) ** 1.5)


def _blend(under: Patch, over: Patch | np.floating | float, mask: Patch) -> Patch:
    return (under + (over - under) * mask).astype(np.float32)
