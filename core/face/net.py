"""One of the MediaPipe face models, run on LiteRT."""

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from ..shipped import read_model
from .square import Picture

MAX_GAIN = 8.0


class FaceNet:
    def __init__(self, name: str, black: float = 0.0) -> None:
        """`black` is the input value for black; white is always 1."""
        self._black = black
        self._interpreter = Interpreter(model_content=read_model(name), num_threads=1)
        self._interpreter.allocate_tensors()
        (details,) = self._interpreter.get_input_details()
        self._input = details["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self.size = int(details["shape"][1])

    def __call__(self, patch: Picture) -> list[NDArray[np.float32]]:
        # The models learned from daylight photographs, so a dim patch is brightened first.
        middle = patch[self.size // 4 : -self.size // 4 : 2, self.size // 4 : -self.size // 4 : 2]
        bright = np.partition(middle, middle.size * 9 // 10, axis=None)[middle.size * 9 // 10]
        gain = min(max(170 / max(float(bright), 1), 1), MAX_GAIN)
        levels = np.minimum(np.arange(256, dtype=np.float32) * np.float32(gain / 255), 1)
        grey = cv2.LUT(patch, levels * (1 - self._black) + self._black)
        self._interpreter.set_tensor(self._input, cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output)[0] for output in self._outputs]
