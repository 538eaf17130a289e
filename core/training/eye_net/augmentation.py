"""Augment eye patches with what a cabin does to them: glasses, glare, hands, hair, a poor camera.

Patches are floats from 0 to 255, with the eye near their middle.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from ...signals.face import PATCH_SIZE, GreyImage, Square

SIZE = 48
MIDDLE = SIZE / 2
Patch = NDArray[np.floating]
ROWS, COLUMNS = np.mgrid[:SIZE, :SIZE].astype(np.float32)


class PatchAugmenter:
    """Random changes to a patch, all drawn from one seeded generator."""

    def __init__(self, scenery: list[GreyImage], rng: np.random.Generator) -> None:
        """`scenery` is photographs without eyes, which serve as reflections and occluders."""
        self._scenery = scenery
        self._rng = rng

    def with_probability(self, probability: float) -> bool:
        return self._rng.random() < probability

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self._rng.random()

    def reframe(self, image: GreyImage, sides: tuple[float, float], drop: float = 0.0) -> Patch:
        """Shift, rotate, zoom and foreshorten. `drop` is how far below the middle the eye is."""
        size = len(image)
        x, y = size * (0.5 + self._rng.normal(0, 0.04, 2))
        side = size * self.uniform(*sides)
        axes = cv2.getRotationMatrix2D((0, 0), self._rng.normal(0, 9), side / SIZE)[:, :2]
        axes[:, 0] *= self.uniform(0.9, 1.5 if self.with_probability(0.25) else 1.1)
        axes[:, 1] *= self.uniform(0.88, 1.12)
        origin = np.array([x, y + drop * size]) - axes @ (MIDDLE, MIDDLE)
        warp = np.column_stack([axes, origin])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = cv2.warpAffine(
            image, warp, (SIZE, SIZE), flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        return patch.astype(np.float32)

    def draw_scenery(self) -> Patch:
        """Return a random square of one of the photographs."""
        image = self._scenery[self._rng.integers(len(self._scenery))]
        height, width = image.shape
        side = min(self.uniform(16, 130), height, width)
        x, y = self.uniform(side / 2, width - side / 2), self.uniform(side / 2, height - side / 2)
        return Square(x, y, side, self.uniform(0, 6.3)).crop(image, SIZE).astype(np.float32)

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

    def add_glints(self, patch: Patch) -> Patch:
        """Add small reflections of the lamps, which leave the lids in view."""
        for _ in range(self._rng.integers(1, 4)):
            x, y = self._rng.normal(MIDDLE, 10, 2)
            spot = self._draw_blob(x, y, self.uniform(0.8, 4.5), self.uniform(0.8, 2.8))
            patch = patch + spot * np.float32(self.uniform(40, 400))
        return patch

    def add_glare(self, patch: Patch) -> Patch:
        """Add a reflection that hides the eye."""
        x, y = self._rng.normal(MIDDLE, 2, 2)
        cover = np.minimum(2 * self._draw_blob(x, y, self.uniform(10, 26), self.uniform(6, 16)), 1)
        level = min(float(patch.mean()) * self.uniform(1.3, 4), 300)
        return _blend(patch, level + self.draw_scenery() * np.float32(self.uniform(0, 0.4)), cover)

    def add_sunglasses(self, patch: Patch) -> Patch:
        """Add a dark lens that reflects the windows and the driver's hands."""
        lens, rim = self._draw_lens_masks(
            low=False, far=self.with_probability(0.35), heavy=self.with_probability(0.6)
        )
        skin = float(patch.mean())
        glass = np.full_like(patch, skin * self.uniform(0.03, 0.5))
        for _ in range(self._rng.integers(0, 4)):
            shine = self.draw_scenery() if self.with_probability(0.6) else self._draw_clouds()
            shine = (shine - shine.mean()) / (shine.std() + 1) - self.uniform(-0.5, 1.2)
            shine = np.clip(shine * self.uniform(0.4, 4), 0, 1)
            glass += shine * np.float32(skin * self.uniform(0.2, 0.9) ** 2)
        for _ in range(self._rng.integers(0, 3)):
            x, y = self._rng.normal(MIDDLE, 11, 2)
            window = self._draw_blob(x, y, self.uniform(3, 20), self.uniform(1.5, 5)) > 0.5
            glass += window * np.float32(skin * self.uniform(0.2, 1.6))
        return self._add_rim(_blend(patch, glass, lens), rim, dark_probability=0.4)

    def narrow_eye(self, patch: Patch) -> Patch:
        """Press the lids together a little, as the people in the data have mostly wide eyes."""
        half_band = self.uniform(5, 9)
        pressed = half_band * self.uniform(0.5, 0.85)
        knots = np.array([-MIDDLE, -pressed, pressed, MIDDLE])
        rows = np.interp(ROWS - MIDDLE, knots, [-MIDDLE, -half_band, half_band, MIDDLE]) + MIDDLE
        warped = cv2.remap(
            patch, COLUMNS, rows.astype(np.float32), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        return warped.astype(np.float32)

    def lighten_shadows(self, patch: Patch) -> Patch:
        """Lighten the dark parts, as infrared does to an iris and to lashes."""
        skin = cv2.GaussianBlur(patch, (0, 0), 6)
        return np.maximum(patch, skin + (patch - skin) * self.uniform(0.35, 0.8))

    def erase_eye(self, patch: Patch) -> Patch:
        """Replace the eye by bare skin, so that a missing iris is not enough to call it closed."""
        mask = np.minimum(2.5 * self._draw_blob(MIDDLE, MIDDLE, 22, self.uniform(10, 14)), 1)
        return _blend(
            patch, cv2.GaussianBlur(patch, (0, 0), self.uniform(8, 14)).astype(np.float32), mask
        )

    def add_hand(self, patch: Patch) -> Patch:
        """Lay fingers side by side across the eye."""
        angle, width = self.uniform(0, 6.3), self.uniform(12, 34)
        across = (COLUMNS - MIDDLE) * np.cos(angle) + (ROWS - MIDDLE) * np.sin(angle)
        roundness = np.abs(np.sin(across * np.pi / width + self.uniform(0, 3))) ** 0.4
        depth = self.uniform(0.1, 0.7)
        skin = patch.mean() * self.uniform(0.7, 1.6) * (1 - depth + depth * roundness)
        skin = skin * (1 + (self.draw_scenery() - 128) * self.uniform(0, 0.002))
        return _blend(patch, skin, np.clip((across + self.uniform(13, 40)) / 2, 0, 1))

    def add_hair(self, patch: Patch, strands: int) -> Patch:
        """Draw dark strands of hair from the top of the patch."""
        mask = np.zeros((SIZE, SIZE), np.uint8)
        slant = self._rng.normal(0, 15)
        for x in self._rng.uniform(-8, SIZE + 8, strands):
            end = round(x + slant + self._rng.normal(0, 4)), round(self.uniform(25, 70))
            shade, width = round(self.uniform(150, 255)), int(self._rng.integers(1, 4))
            cv2.line(mask, (round(x - slant), -5), end, shade, width, cv2.LINE_AA)
        return _blend(patch, patch.mean() * self.uniform(0.1, 0.5), mask / np.float32(255))

    def add_occluder(self, patch: Patch) -> Patch:
        """Cover the eye with an object or a plain mask."""
        x, y = self._rng.normal(MIDDLE, 2, 2)
        mask = self._draw_blob(x, y, self.uniform(18, 40), self.uniform(12, 30)) > 0.5
        occluder = (
            self.draw_scenery()
            if self.with_probability(0.5)
            else np.full_like(patch, self.uniform(0, 255))
        )
        return _blend(patch, occluder, mask.astype(np.float32))

    def add_face_edge(self, patch: Patch) -> Patch:
        """Show the cabin beyond the temple, as it is seen beside the far eye."""
        edge = self.uniform(36, 46) + (ROWS - MIDDLE) * self._rng.normal(0, 0.2)
        background = self.draw_scenery() * np.float32(self.uniform(0.05, 1.5))
        return _blend(patch, background, np.clip((COLUMNS - edge) / 2, 0, 1))

    def simulate_camera(self, patch: Patch) -> GreyImage:
        """Add uneven light, blur, noise and compression, and resize to the net's input."""
        slope_x, slope_y = self._rng.normal(0, 0.004, 2)
        light = np.exp(slope_x * (COLUMNS - MIDDLE) + slope_y * (ROWS - MIDDLE))
        level = float(patch.mean()) + 1
        patch = (np.maximum(patch * light, 0) / level) ** self.uniform(0.6, 1.9)
        patch = (patch * self.uniform(30, 170)).astype(np.float32)
        if self.with_probability(0.25):
            patch = cv2.GaussianBlur(patch, (0, 0), self.uniform(0.5, 1.4)).astype(np.float32)
        size = round(self.uniform(20, 40)) if self.with_probability(0.5) else SIZE
        small = cv2.resize(patch, (size, size), interpolation=cv2.INTER_AREA)
        if self.with_probability(0.3):
            small = small + (small - cv2.GaussianBlur(small, (0, 0), 1.2)) * self.uniform(0.3, 1.5)
        if self.with_probability(0.5):
            noise = float(np.minimum(small, 255).std()) * self.uniform(0, 0.6) ** 2 * size / 28
            small = small + noise * self._rng.standard_normal(small.shape, np.float32)
        image = np.clip(small, 0, 255).astype(np.uint8)
        if self.with_probability(0.3):
            quality = [cv2.IMWRITE_JPEG_QUALITY, round(self.uniform(35, 90))]
            image = cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_GRAYSCALE)
        method = cv2.INTER_AREA if size > PATCH_SIZE else cv2.INTER_LINEAR
        image = cv2.resize(np.asarray(image), (PATCH_SIZE, PATCH_SIZE), interpolation=method)
        return np.asarray(image[:, ::-1] if self.with_probability(0.5) else image, np.uint8)

    def _draw_lens_masks(self, low: bool, far: bool, heavy: bool) -> tuple[Patch, Patch]:
        """Return the masks of a lens and of its rim.

        `low` glasses have slid down the nose. A `far` lens is foreshortened, and the near one shows
        beside it.
        """
        half_width = self.uniform(13, 22) if far else self.uniform(20, 34)
        half_height = self.uniform(14, 25)
        top = self.uniform(11, 21) if low else MIDDLE - half_height * self.uniform(0.7, 1.2)
        across, down = COLUMNS - MIDDLE - self._rng.normal(0, 3), ROWS - top - half_height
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
        sheen = 1 + self.uniform(0, 0.7) * np.sin(COLUMNS / self.uniform(2, 9) + self.uniform(0, 6))
        return _blend(patch, patch.mean() * shade * sheen, rim)

    def _draw_clouds(self) -> Patch:
        coarse = self._rng.random(self._rng.integers(3, 14, 2), np.float32) * 255
        return cv2.resize(coarse, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC).astype(np.float32)

    def _draw_blob(self, x: float, y: float, width: float, height: float) -> Patch:
        across = COLUMNS - x
        down = ROWS - y + across * self._rng.normal(0, 0.2)
        return np.exp(-0.7 * ((across / width) ** 2 + (down / height) ** 2) ** 1.5)


def _blend(under: Patch, over: Patch | np.floating | float, mask: Patch) -> Patch:
    return (under + (over - under) * mask).astype(np.float32)
