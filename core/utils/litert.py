"""Run a shipped neural network with LiteRT (formerly TensorFlow Lite)."""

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
_start_lock = threading.Lock()


class LiteRTModel:
    """A shipped `.tflite` model with one square input of `size` pixels a side.

    Calling it with a batch returns its output tensors. It is not thread-safe, but other threads run
    while it computes.
    """

    def __init__(self, name: str) -> None:
        with _start_lock:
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
    """Load a first model with standard error closed, as LiteRT's banner has no switch."""
    if sys.__stderr__ is None:
        return
    saved_stderr = os.dup(2)
    try:
        with Path(os.devnull).open("w") as devnull:
            os.dup2(devnull.fileno(), 2)
            Interpreter(model_content=read_model(SMALLEST_MODEL)).allocate_tensors()
    finally:
        os.dup2(saved_stderr, 2)
        os.close(saved_stderr)
