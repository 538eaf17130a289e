"""One of the MediaPipe face models, run on LiteRT."""

import os
import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from ..shipped import read_model
from .square import Picture

SMALLEST_MODEL = "mediapipe/face_detection_short_range.tflite"
DAYLIGHT = 170
MAX_GAIN = 8.0
SECOND_DIFFERENCE = np.array([1, -2, 1], np.float32)
CLEAN_GRAIN = 12.0


class FaceNet:
    def __init__(self, name: str, black: float = 0.0) -> None:
        """`black` is the input value for black; white is always 1."""
        _start_quietly()
        self._black = black
        self._interpreter = Interpreter(model_content=read_model(name), num_threads=1)
        self._interpreter.allocate_tensors()
        (details,) = self._interpreter.get_input_details()
        self._input = details["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self.size = int(details["shape"][1])

    def __call__(self, patch: Picture) -> list[NDArray[np.float32]]:
        patch, gain = _cleaned(patch)
        levels = np.minimum(np.arange(256, dtype=np.float32) * np.float32(gain / 255), 1)
        grey = cv2.LUT(patch, levels * (1 - self._black) + self._black)
        self._interpreter.set_tensor(self._input, cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output)[0] for output in self._outputs]


def _cleaned(patch: Picture) -> tuple[Picture, float]:
    """The patch without grain, and the gain it needs: the models learned from daylight photos."""
    quarter = len(patch) // 4
    middle = patch[quarter:-quarter, quarter:-quarter]
    brightest = cv2.calcHist([middle], [0], None, [256], [0, 256]).cumsum() < 0.9 * middle.size
    gain = min(max(DAYLIGHT / max(int(brightest.sum()), 1), 1), MAX_GAIN)
    ripple = cv2.sepFilter2D(middle, cv2.CV_32F, SECOND_DIFFERENCE, SECOND_DIFFERENCE)
    grain = gain * float(np.abs(ripple).mean())
    if grain > CLEAN_GRAIN:
        sigma = min(0.5 * (grain / CLEAN_GRAIN) ** 0.7, 2) * (len(patch) / 128) ** 0.5
        patch = np.asarray(cv2.GaussianBlur(patch, (0, 0), sigma), np.uint8)
    return patch, gain


@cache
def _start_quietly() -> None:
    """LiteRT greets the first model on standard error, and has no switch for that."""
    if sys.__stderr__ is None:
        return
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            Interpreter(model_content=read_model(SMALLEST_MODEL)).allocate_tensors()
    finally:
        os.dup2(kept, 2)
        os.close(kept)
