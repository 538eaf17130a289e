"""Zoom and pan: which part of an image is in view."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

Pair = tuple[float, float]

MAX_ZOOM = 24.0


@dataclass(frozen=True)
class Framing:
    """How an image is zoomed and panned inside a view."""

    image_size: Pair
    view_size: Pair
    """Width and height, of the image in its own pixels and of the view in the screen's."""
    zoom: float = 1.0
    """1 fits the whole image."""
    focus: Pair = (0, 0)
    """The point of the image to keep as near the middle as its edges allow."""

    @property
    def scale(self) -> float:
        """Screen pixels for each pixel of the image."""
        return self.zoom * min(
            self.view_size[0] / self.image_size[0], self.view_size[1] / self.image_size[1]
        )

    @property
    def centre(self) -> Pair:
        """The point of the image that is in the middle of the view."""
        image = np.array(self.image_size)
        reach = np.minimum(np.array(self.view_size) / self.scale, image) / 2
        x, y = np.clip(self.focus, reach, image - reach).tolist()
        return x, y

    @property
    def corner(self) -> Pair:
        """The position of the image's top left corner in the view."""
        x, y = self.centre
        return self.view_size[0] / 2 - x * self.scale, self.view_size[1] / 2 - y * self.scale

    def zoomed(self, factor: float, about: Pair) -> Self:
        """Zoom by a factor, keeping still what is under the view's point `about`."""
        closer = replace(self, zoom=_clamp_zoom(self.zoom * factor))
        shift = 1 / self.scale - 1 / closer.scale
        (x, y), (width, height) = self.centre, self.view_size
        focus = x + (about[0] - width / 2) * shift, y + (about[1] - height / 2) * shift
        return replace(closer, focus=focus)

    def dragged(self, right: float, down: float) -> Self:
        """Pan by a distance in screen pixels."""
        x, y = self.centre
        return replace(self, focus=(x - right / self.scale, y - down / self.scale))

    def zoomed_to_fit(self, side: float) -> Self:
        """Zoom until a square of the image with this side just fits the view."""
        return replace(
            self, zoom=_clamp_zoom(self.zoom * min(self.view_size) / (side * self.scale))
        )


def _clamp_zoom(zoom: float) -> float:
    return min(max(round(zoom, 6), 1), MAX_ZOOM)
