"""Draw the cabin and the driver's body. Sizes are in pixels, with x = 0 in the middle."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from .canvas import Canvas, Layer, bell, blur, composite, edge, mirror_outline, to_bytes

WIDTH, HEIGHT = 640, 480
VIEW = Canvas(-WIDTH // 2, 0, WIDTH, HEIGHT)
CAPTION = "SYNTHETIC"


class Cabin:
    """The background of the synthetic video: everything but the head."""

    def __init__(self) -> None:
        self._vignette = 0.3 + 0.7 * VIEW.spot(0, 230, 370, 330)
        self._empty = _draw_interior()
        self._belt, self._belt_cover = _draw_belt()
        self._body, self._body_cover = _draw_body()
        self._cached_draw = lru_cache(maxsize=1)(self._draw_with_body)

    def draw(self, shift: int) -> NDArray[np.uint8]:
        """Return the cabin, with the driver's body moved `shift` pixels to the left."""
        return self._cached_draw(shift).copy()

    def _draw_with_body(self, shift: int) -> NDArray[np.uint8]:
        tone, visible = self._empty.copy(), WIDTH - shift
        tone[:, :visible] = composite(
            tone[:, :visible], self._body[:, shift:], self._body_cover[:, shift:]
        )
        image = to_bytes(composite(tone, self._belt, self._belt_cover) * self._vignette)
        cv2.putText(image, CAPTION, (14, 26), cv2.FONT_HERSHEY_SIMPLEX, 0.5, 200, 1, cv2.LINE_AA)
        return image


def _draw_interior() -> Layer:
    """Draw the seats, the windows and the roof."""
    tone = 0.1 + 0.13 * edge(70 - VIEW.y + VIEW.x**2 / 4000, 30)
    rear = VIEW.shape(
        [(-340, 118), (-240, 106), (-150, 116), (-136, 222), (-230, 232), (-340, 236)], 3
    )
    tone = composite(tone, 0.2 + 0.1 * VIEW.spot(-240, 180, 130, 45), rear)
    rear_rest = [(-286, 204), (-256, 196), (-226, 204), (-220, 250), (-256, 260), (-292, 250)]
    bench = [(-380, 284), (-260, 272), (-140, 272), (-20, 284), (-20, 560), (-380, 560)]
    for outline in (rear_rest, bench):
        cushion = VIEW.shape(outline, 3)
        tone = composite(tone, 0.04 + 0.15 * blur(cushion, 10), cushion)

    window = [(222, 92), (270, 56), (370, 20), (390, 330), (300, 322), (232, 300), (220, 200)]
    glass = VIEW.shape(window, 2)
    outside = 0.1 + 0.42 * edge(215 - VIEW.y + 9 * VIEW.grain(6, 9, 9), 34) * edge(VIEW.y - 60, 260)
    for x, y, radius in [(252, 222, 5), (281, 229, 7), (306, 216, 4)]:
        outside = composite(outside, 0.85, VIEW.ellipse(x, y, radius, radius, 6))
    tone = composite(
        tone, 0.27, VIEW.stroke([(236, -30), (194, 70), (186, 200), (206, 480)], 46, 5)
    )
    tone = composite(tone, 0.24, VIEW.stroke([(222, 332), (290, 354), (340, 364)], 26, 5))
    tone = composite(tone, 0.04, edge(blur(glass, 5) - 0.12, 0.2))
    tone = composite(tone, outside, glass)

    weave = 1 + 0.025 * VIEW.grain(7, 0.8, 0.8)
    for side in (-1, 1):
        tone = composite(tone, 0.42, VIEW.stroke([(side * 44, 270), (side * 44, 340)], 7, 1.5))
    back = mirror_outline([(0, 322), (120, 326), (178, 362), (204, 450), (200, 560), (0, 600)])
    rest = mirror_outline([(0, 92), (80, 98), (118, 134), (126, 220), (106, 280), (0, 292)])
    for outline in (back, rest):
        cushion = VIEW.shape(outline, 1.6)
        tone = composite(tone, weave * (0.03 + 0.25 * blur(cushion, 14)), cushion)
    for side in (-1, 1):
        for seam in ([(84, 104), (98, 190), (86, 284)], [(92, 326), (116, 400), (120, 480)]):
            tone *= 1 - 0.4 * VIEW.stroke([(side * x, y) for x, y in seam], 1, 1.2)
    return tone


def _draw_body() -> tuple[Layer, Layer]:
    """Return the tone and the coverage of the neck and the shirt."""
    neck = VIEW.shape(
        mirror_outline([(0, 230), (52, 250), (55, 330), (66, 380), (40, 425), (0, 440)])
    )
    skin = (0.26 + 0.32 * bell(VIEW.x, 52)) * (1 - 0.5 * VIEW.spot(0, 335, 75, 34))
    shoulders = [(0, 424), (34, 402), (56, 350), (84, 364), (170, 396), (222, 440), (244, 560)]
    shirt = VIEW.shape(mirror_outline([*shoulders, (0, 620)]), 1)
    cloth = (0.16 + 0.3 * blur(shirt, 16)) * (1 + 0.02 * VIEW.grain(8, 0.7, 0.7))
    cloth *= 1 + 0.04 * VIEW.grain(9, 7, 26)
    cloth *= 1 - 0.35 * VIEW.stroke([(5, 428), (6, 480)], 1, 1)
    tone = composite(skin * (1 - 0.5 * blur(shirt, 5)), cloth, shirt)
    cover = np.maximum(neck, shirt)
    for side in (-1, 1):
        band = [(55, 338), (72, 356), (84, 392), (58, 470), (-8, 450), (8, 418), (42, 382)]
        collar = VIEW.shape([(side * x, y) for x, y in band])
        collar *= edge(420 + 0.55 * side * VIEW.x - VIEW.y) * edge(side * VIEW.x)
        tone = composite(tone * (1 - 0.6 * blur(collar, 4)), 0.3 + 0.24 * blur(collar, 7), collar)
        cover = np.maximum(cover, collar)
    return tone, cover


def _draw_belt() -> tuple[Layer, Layer]:
    """Return the tone and the coverage of the seat belt."""
    belt = VIEW.stroke([(186, 250), (160, 330), (128, 392), (36, 510)], 32, 1)
    belt *= edge(VIEW.y - 262 - 0.25 * (VIEW.x - 182))
    webbing = 0.13 + 0.05 * bell(VIEW.y - 385, 40) + 0.012 * np.sin(1.1 * VIEW.x + 0.7 * VIEW.y)
    loop = VIEW.stroke([(165, 258), (182, 260), (200, 267)], 6, 1.4)
    shadow = 0.4 * blur(belt, 4)
    return composite(webbing * belt, 0.42, loop), np.maximum(np.maximum(belt, loop), shadow)
