"""A drawn eye as infrared shows it: a pale iris, a black pupil and the lamp's glint."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .canvas import Canvas, Layer, bell, edge, over, to_bytes

CENTRE = 41
"""From the middle of the face, in pixels, like all sizes here."""
HALF_WIDTH = 18.0
APERTURE = 13.0
BELOW_CORNERS = 4.7
LOWER_LID_RISE = 0.8
IRIS, PUPIL, EYEBALL = 7.8, 3.4, 16.0
LID_STEPS = 50


class Eye:
    def __init__(self, side: int, skin: Layer, face: Canvas) -> None:
        """`side` is -1 on the picture's left and 1 on its right; `skin` is the face, eyeless."""
        self._canvas = Canvas(side * CENTRE - 30, -20, 61, 41)
        self.place = self._canvas.within(face)
        self._side = side
        self._skin = skin[self.place]
        self._lids = cache(self._draw_lids)
        self._ball = cache(self._draw_ball)

    def draw(self, covered: float, gaze_right: float, gaze_up: float) -> NDArray[np.uint8]:
        lids, light = self._lids(round(covered * LID_STEPS) / LID_STEPS)
        return to_bytes(lids + light * self._ball(round(gaze_right), round(gaze_up)))

    def _draw_lids(self, covered: float) -> tuple[Layer, Layer]:
        """The skin round the opening, and the light that reaches the eyeball through it."""
        y = self._canvas.y
        out = (self._side * self._canvas.x - CENTRE) / HALF_WIDTH
        arch = np.maximum(1 - out**2, 0)
        corners = 0.8 - 1.2 * out
        lower = corners + (BELOW_CORNERS - LOWER_LID_RISE * covered) * arch * (1 + 0.2 * out)
        upper = lower - APERTURE * (1 - covered) * arch**0.85
        along = edge(1.06 - abs(out), 0.16)

        crease = corners - 2 - (10.5 - 2.5 * covered) * (1 - (out / 1.15) ** 2)
        lid = edge(y - crease, 3) * edge(upper - y, 3) * bell(out, 0.65)
        skin = self._skin * (1 + (0.02 + 0.1 * covered) * lid)
        skin *= 1 - (0.3 - 0.2 * covered) * bell(y - crease, 1.4) * edge(1.05 - abs(out), 0.5)
        skin *= 1 - 0.26 * bell(y - lower - 1, 1.3) * along
        skin *= 1 - 0.09 * bell(y - corners - 4 - 8 * arch, 2.2) * edge(0.9 - abs(out), 0.6)

        opening = np.clip(edge(y - upper) + edge(lower - y) - 1, 0, 1)
        shade = (1 - 0.3 * bell(y - upper, 2.2)) * (0.62 + 0.38 * arch)
        # Lashes curl up from an open lid and hang down from a closed one.
        reach = (6 * covered**2 - 2.2) * (0.35 + 0.65 * arch) * (1 + 0.35 * out)
        hairs = 0.78 + 0.22 * np.sin(2.3 * (out * HALF_WIDTH - out * abs(y - upper)))
        fringe = 0.6 * hairs * bell(y - upper - reach / 2, 0.8 + abs(reach) / 2)
        rim = 0.75 * bell(y - upper + 0.3, 1.15 + 0.25 * np.clip(out, -1, 1))
        clear = (1 - fringe * along) * (1 - rim * along)
        return skin * (1 - opening) * clear, opening * shade * clear

    def _draw_ball(self, gaze_right: int, gaze_up: int) -> Layer:
        canvas, middle = self._canvas, self._side * CENTRE
        x = middle + EYEBALL * math.sin(math.radians(gaze_right))
        y = -0.6 - EYEBALL * math.sin(math.radians(gaze_up))
        radius = np.hypot(canvas.x - x, canvas.y - y)
        fibres = np.sin(13 * np.arctan2(canvas.y - y, canvas.x - x))
        iris = 0.27 + 0.015 * fibres - 0.12 * bell(radius - IRIS, 2.0)
        ball = over(canvas.flat(0.68), iris, edge(IRIS - radius, 1.4))
        ball = over(ball, 0.03, edge(PUPIL - radius))
        # The glint is the lamp's image in the cornea, which moves half as far as the pupil.
        return over(ball, 1.3, canvas.spot((x + middle) / 2 + 1.3, y / 2 + 1.2, 1.15, 1.15))
