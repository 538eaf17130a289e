"""A network in a shipped file, run on LiteRT."""

import os
import sys
import threading
from functools import cache
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from .shipped import read_model

SMALLEST_MODEL = "mediapipe/face_detection_short_range.tflite"
_starting = threading.Lock()


class LiteRTModel:
    """For one thread at a time. Other threads run while it computes."""

    def __init__(self, name: str) -> None:
        with _starting:
            _start_quietly()
        self._interpreter = Interpreter(model_content=read_model(name), num_threads=1)
        self._interpreter.allocate_tensors()
        (details,) = self._interpreter.get_input_details()
        self._input = details["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self.size = int(details["shape"][1])

    def __call__(self, batch: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        self._interpreter.set_tensor(self._input, batch)
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output) for output in self._outputs]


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
