"""Draw the driver's head from the front. Sizes are in pixels from the point between the eyes."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .canvas import Canvas, Layer, bell, blur, composite, edge, mirror_outline, to_bytes
from .script import DriverPose

EYE_CENTRE = 41
"""The distance of each eye from the middle of the face."""
HALF_WIDTH = 18.0
APERTURE = 13.0
BELOW_CORNERS = 4.7
LOWER_LID_RISE = 0.8
IRIS, PUPIL, EYEBALL = 7.8, 3.4, 16.0
LID_STEPS = 50

FACE = Canvas(-112, -144, 225, 304)
MOUTH = Canvas(-48, 62, 97, 72)
OUTLINE = mirror_outline(
    [(0, -118), (56, -104), (84, -56), (88, 0), (84, 48), (70, 96), (36, 134), (0, 143)]
)
HAIR = [
    *[(0, -137), (52, -128), (86, -96), (98, -50), (94, -10), (88, 12), (84, -8), (79, -42)],
    *[(66, -70), (44, -84), (10, -80), (-30, -75), (-62, -66), (-77, -42), (-84, -8)],
    *[(-88, 12), (-94, -10), (-99, -52), (-88, -98), (-52, -129)],
]
LIPS_Y = 87
YAWN_GAP = 42
MOUTH_STEPS = 40


class DrawnEye:
    """One eye as infrared shows it: a pale iris, a black pupil and the lamp's glint."""

    def __init__(self, side: int, skin: Layer, face: Canvas) -> None:
        """`side` is -1 on the image's left and 1 on its right. `skin` is the bare face."""
        self._canvas = Canvas(side * EYE_CENTRE - 30, -20, 61, 41)
        self.region = self._canvas.within(face)
        self._side = side
        self._skin = skin[self.region]
        self._lids = cache(self._draw_lids)
        self._ball = cache(self._draw_ball)

    def draw(self, covered: float, gaze_right: float, gaze_up: float) -> NDArray[np.uint8]:
        """Return the eye's patch, with lids `covered` from 0 to 1 and gaze in degrees."""
        lids, light = self._lids(round(covered * LID_STEPS) / LID_STEPS)
        return to_bytes(lids + light * self._ball(round(gaze_right), round(gaze_up)))

    def _draw_lids(self, covered: float) -> tuple[Layer, Layer]:
        """Return the skin around the opening, and the light that reaches the eyeball."""
        y = self._canvas.y
        out = (self._side * self._canvas.x - EYE_CENTRE) / HALF_WIDTH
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
        canvas, middle = self._canvas, self._side * EYE_CENTRE
        x = middle + EYEBALL * math.sin(math.radians(gaze_right))
        y = -0.6 - EYEBALL * math.sin(math.radians(gaze_up))
        radius = np.hypot(canvas.x - x, canvas.y - y)
        fibres = np.sin(13 * np.arctan2(canvas.y - y, canvas.x - x))
        iris = 0.27 + 0.015 * fibres - 0.12 * bell(radius - IRIS, 2.0)
        ball = composite(canvas.flat(0.68), iris, edge(IRIS - radius, 1.4))
        ball = composite(ball, 0.03, edge(PUPIL - radius))
        # The glint is the lamp's image in the cornea, which moves half as far as the pupil.
        return composite(ball, 1.3, canvas.spot((x + middle) / 2 + 1.3, y / 2 + 1.2, 1.15, 1.15))


class DrawnHead:
    """The frontal head, with the depth map that is needed to turn it."""

    def __init__(self) -> None:
        face = FACE.shape(OUTLINE)
        relief = _relief(face)
        skin = _shade(relief) * _complexion()
        tone, cover = _add_ears_and_hair(skin, face)
        self.cover = to_bytes(cover)
        self.depth = blur(relief, 9)
        """How far each point stands out from the plane of the ears."""
        self._image = to_bytes(tone * cover)
        self._eyes = [DrawnEye(side, skin, FACE) for side in (-1, 1)]
        self._mouth = cache(lambda step: _draw_mouth(skin[MOUTH.within(FACE)], step / MOUTH_STEPS))

    def draw(self, pose: DriverPose) -> NDArray[np.uint8]:
        """Return the head on black, with the eyes and the mouth of a pose."""
        image = self._image.copy()
        for eye in self._eyes:
            image[eye.region] = eye.draw(pose.covered, pose.gaze_right, pose.gaze_up)
        mouth, region = self._mouth(round(pose.mouth * MOUTH_STEPS)), MOUTH.within(FACE)
        np.copyto(image[region], mouth, where=self.cover[region] == 255)
        return image


def _spot_pair(x: float, y: float, across: float, down: float) -> Layer:
    return FACE.spot(-x, y, across, down) + FACE.spot(x, y, across, down)


def _relief(face: Layer) -> Layer:
    half_width = np.maximum(face.sum(axis=1, keepdims=True) / 2, 1) + 3
    across = np.sqrt(np.maximum(1 - np.abs(FACE.x / half_width) ** 2.4, 0))
    down = np.sqrt(np.maximum(1 - ((FACE.y - 12) / 136) ** 4, 0))
    bridge = np.interp(FACE.y, (-18, 0, 40, 49, 60), (0, 3, 15, 16, 0)).astype(np.float32)
    nose = bridge * bell(FACE.x, 10.5 + np.clip(FACE.y, 0, 50) / 12)
    return (
        blur(58 * across * down, 2.5)
        + blur(nose + 8 * _spot_pair(15, 51, 6.5, 7), 2.2)
        - 9 * _spot_pair(EYE_CENTRE - 7, -3, 24, 16)  # sockets
        + 5 * _spot_pair(EYE_CENTRE, 0, 16, 10)  # eyeballs
        + 3 * _spot_pair(38, -25, 28, 10)  # brow ridges
        + 5 * _spot_pair(52, 36, 24, 24)  # cheekbones
        + 7 * FACE.spot(0, LIPS_Y - 2, 32, 19)
        + 8 * FACE.spot(0, 122, 25, 14)  # chin
    )


def _shade(relief: Layer) -> Layer:
    """Shade the relief. The lamp is beside the lens, so what faces the camera is brightest."""
    down, across = np.gradient(relief)
    facing = np.maximum(1 + 0.2 * across + 0.22 * down, 0) / np.sqrt(1 + across**2 + down**2)
    return 0.17 + 0.54 * facing + 0.04 * np.minimum(facing, 1) ** 24


def _complexion() -> Layer:
    tone = 1 + 0.008 * FACE.grain(1, 0.7, 0.7) + 0.007 * FACE.grain(2, 5, 5)
    tone *= 1 - 0.15 * _spot_pair(EYE_CENTRE - 4, -3, 26, 16) - 0.1 * _spot_pair(20, -2, 7, 11)
    tone *= 1 - 0.7 * _spot_pair(9.5, 56, 5, 2.6) - 0.12 * FACE.spot(0, 61, 15, 4)
    tone *= 1 - 0.06 * FACE.spot(0, 71, 3.5, 7)
    hairs = 0.62 + 0.09 * FACE.grain(3, 1.6, 0.5)
    for side in (-1, 1):
        brow = [(17, -21), (22, -28), (47, -32), (61, -28), (69, -20), (50, -25), (32, -22)]
        tone *= 1 - hairs * FACE.shape([(side * x, y) for x, y in brow], 1.5)
        wing = [(side * 17, 42), (side * 22, 51), (side * 18, 58)]
        tone *= 1 - 0.2 * FACE.stroke(wing, 1, 1.4)
        fold = [(side * 24, 53), (side * 35, 68), (side * 41, 86)]
        tone *= 1 - 0.13 * FACE.stroke(fold, 2, 3.2)
    return tone


def _add_ears_and_hair(skin: Layer, face: Layer) -> tuple[Layer, Layer]:
    ears = FACE.ellipse(-90, 20, 11, 27, 1.5) + FACE.ellipse(90, 20, 11, 27, 1.5)
    tone = composite(0.44 - 0.2 * _spot_pair(91, 20, 5, 17), skin, face)
    hair = FACE.shape(HAIR, 2.2)
    # Strands fan out from a parting, and rough up the edge of the hair.
    angle = np.arctan2(FACE.y + 150, FACE.x - 46) + np.hypot(FACE.x - 46, FACE.y + 150) / 420
    noise = np.random.default_rng(4).standard_normal(330)
    strands = np.interp(angle, np.linspace(0, 4, len(noise)), noise).astype(np.float32)
    strands = blur(strands + 0.5 * FACE.grain(5, 2, 2), 0.6)
    tone *= 1 - 0.35 * blur(hair, 6)
    hair = edge(hair - 0.5 + 0.5 * strands * hair * (1 - hair), 0.9)
    sheen = 0.13 + 0.17 * FACE.spot(-10, -102, 62, 20)
    tone = composite(tone, sheen * (1 + 0.2 * strands), hair)
    return tone, np.maximum(np.maximum(face, ears), hair)


def _draw_mouth(skin: Layer, yawn: float) -> NDArray[np.uint8]:
    x, y = MOUTH.x, MOUTH.y
    out = x / (32 - 5 * yawn)
    arch = np.maximum(1 - out**2, 0)
    line = LIPS_Y + 9 * yawn + 0.9 * bell(x, 6)
    top = line - 0.33 * YAWN_GAP * yawn * np.sqrt(arch)
    bottom = line + 0.45 * YAWN_GAP * yawn * np.sqrt(arch)
    along = edge(1.03 - abs(out), 0.14)
    upper_lip = edge(y - top + 8.5 * arch - 2.2 * bell(x, 4), 2) * edge(top - y)
    lower_lip = edge(bottom + (11 - 3 * yawn) * arch**0.7 - y, 2.5) * edge(y - bottom)
    tone = skin * (1 - along * (0.25 * upper_lip + 0.15 * lower_lip))
    tone *= 1 + 0.13 * bell(y - bottom - 4.5, 2.2) * bell(x, 13)
    tone *= 1 - 0.15 * bell(y - bottom - 15 + 3 * yawn, 3.5) * bell(x, 19)
    inside = 0.05 + 0.14 * bell(y - bottom, 9) * arch + 0.5 * edge(top + 5 - y) * arch**2
    tone = composite(tone, inside, np.clip(edge(y - top) + edge(bottom - y) - 1, 0, 1))
    tone *= 1 - 0.6 * along * np.maximum(bell(y - top, 1.2), bell(y - bottom, 1.2))
    return to_bytes(tone)
