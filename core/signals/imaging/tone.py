"""Adjust brightness, gamma and local contrast, to see into dark footage."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import cv2
import numpy as np

from ...video import ImageArray


class ToneControl(NamedTuple):
    """The label and range of one adjustment, in whole steps."""

    label: str
    lowest: int
    highest: int


TONE_CONTROLS = {
    "brightness": ToneControl("Brightness", -4, 8),
    "gamma": ToneControl("Gamma", -3, 10),
    "contrast": ToneControl("Local contrast", 0, 4),
}
STOPS_PER_STEP = 0.5
GAMMA_PER_STEP = 0.2
CLIP_PER_STEP = 1.5


@dataclass(frozen=True)
class Tone:
    """The tone adjustments, in whole steps so that undoing one restores the image exactly."""

    brightness: int = 0
    gamma: int = 0
    contrast: int = 0

    @property
    def is_neutral(self) -> bool:
        return self == Tone()

    @property
    def display_values(self) -> dict[str, str]:
        """The value of each control, as text."""
        return {
            "brightness": f"{self._gain:.0%}",
            "gamma": f"{self._exponent:.1f}",
            "contrast": str(self.contrast or "off"),
        }

    def __str__(self) -> str:
        changed = [name for name in TONE_CONTROLS if getattr(self, name)]
        return ", ".join(
            f"{TONE_CONTROLS[name].label.lower()} {self.display_values[name]}" for name in changed
        )

    def with_control(self, name: str, steps: int) -> Self:
        """Return a copy with one control set, clamped to its range."""
        control = TONE_CONTROLS[name]
        return replace(self, **{name: min(max(steps, control.lowest), control.highest)})

    def apply(self, image: ImageArray, regions: int = 1) -> ImageArray:
        """Adjust an opaque BGRA image. Contrast is equalised in `regions` by `regions` tiles."""
        if self.is_neutral:
            return image
        toned = grey = cv2.cvtColor(image, cv2.COLOR_BGRA2GRAY)
        if self.contrast:
            toned = cv2.createCLAHE(CLIP_PER_STEP * self.contrast, (regions, regions)).apply(grey)
        if self.brightness or self.gamma:
            levels = np.minimum(np.linspace(0, self._gain, 256), 1) ** (1 / self._exponent)
            toned = cv2.LUT(toned, np.rint(255 * levels).astype(np.uint8))
        # Changing only the lightness is cheap, and does not amplify a dark image's colour noise.
        shown = cv2.cvtColor(cv2.subtract(grey, toned), cv2.COLOR_GRAY2BGRA)
        cv2.subtract(image, shown, dst=shown)
        cv2.add(shown, cv2.cvtColor(cv2.subtract(toned, grey), cv2.COLOR_GRAY2BGRA), dst=shown)
        return np.asarray(shown, np.uint8)

    @property
    def _gain(self) -> float:
        return 2 ** (STOPS_PER_STEP * self.brightness)

    @property
    def _exponent(self) -> float:
        return 1 + GAMMA_PER_STEP * self.gamma
