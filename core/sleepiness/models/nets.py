"""The forward passes of the LSTM and the TCN in NumPy, on weights as PyTorch lays them out."""

from collections.abc import Mapping

import numpy as np

from .temporal_inputs import Float32Array

Weights = Mapping[str, Float32Array]
Shapes = dict[str, tuple[int, ...]]
KERNEL = 3


def lstm_shapes(inputs: int, hidden: int, layers: int) -> Shapes:
    """Return the name and shape of each of the LSTM's weights."""
    shapes: Shapes = {}
    for layer in range(layers):
        shapes[f"lstm.weight_ih_l{layer}"] = 4 * hidden, hidden if layer else inputs
        shapes[f"lstm.weight_hh_l{layer}"] = 4 * hidden, hidden
        shapes[f"lstm.bias_ih_l{layer}"] = shapes[f"lstm.bias_hh_l{layer}"] = (4 * hidden,)
    return shapes


def lstm(weights: Weights, layers: int, steps: Float32Array) -> Float32Array:
    """Run the LSTM on (windows, steps, channels), and return the top layer's last hidden state."""
    size = weights["lstm.weight_hh_l0"].shape[1]
    # sigmoid(x) = (1 + tanh(x / 2)) / 2, so one tanh serves all four gates and cannot overflow.
    halved = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), size)[:, None]
    stack = []
    for layer in range(layers):
        parts = [weights[f"lstm.weight_{part}_l{layer}"] for part in ("ih", "hh")]
        bias = weights[f"lstm.bias_ih_l{layer}"] + weights[f"lstm.bias_hh_l{layer}"]
        matrix = np.column_stack([*parts, bias]) * halved
        # The layer's input, its hidden state and a 1 for the bias; a column for each window.
        state = np.zeros((matrix.shape[1], len(steps)), np.float32)
        state[-1] = 1
        stack.append((matrix, state, np.zeros((size, len(steps)), np.float32)))

    for below in steps.transpose(1, 2, 0):
        for matrix, state, cell in stack:
            state[: len(below)] = below
            gates = matrix @ state
            np.tanh(gates, out=gates)
            gates *= halved
            gates += 1 - halved
            admit, keep, new, show = gates.reshape(4, size, -1)
            cell *= keep
            cell += admit * new
            below = np.multiply(show, np.tanh(cell), out=state[-1 - size : -1])
    return stack[-1][1][-1 - size : -1].T


def tcn_shapes(inputs: int, hidden: int, layers: int) -> Shapes:
    """Return the name and shape of each of the TCN's weights."""
    shapes: Shapes = {"entry.weight": (hidden, inputs, 1), "entry.bias": (hidden,)}
    for number in range(2 * layers):
        shapes[f"convolutions.{number}.weight"] = hidden, hidden, KERNEL
        shapes[f"convolutions.{number}.bias"] = (hidden,)
    return shapes


def tcn(weights: Weights, layers: int, steps: Float32Array) -> Float32Array:
    """Run the TCN on (windows, steps, channels), and return its features averaged over the steps.

    It has residual blocks of two causal convolutions, dilated by 1, 2, 4 and so on.
    """

    def convolved(values: Float32Array, name: str, dilation: int) -> Float32Array:
        taps = np.ascontiguousarray(weights[f"{name}.weight"].T[::-1])
        flat, shape = values.reshape(-1, values.shape[2]), (*values.shape[:2], -1)
        total = (flat @ taps[0] + weights[f"{name}.bias"]).reshape(shape)
        for back, tap in enumerate(taps[1:], start=1):
            total[back * dilation :] += (flat @ tap).reshape(shape)[: -back * dilation]
        return total

    values = convolved(np.ascontiguousarray(steps.transpose(1, 0, 2)), "entry", 1)
    for layer in range(layers):
        inner = values
        for number in 2 * layer, 2 * layer + 1:
            inner = convolved(inner, f"convolutions.{number}", 2**layer)
            np.maximum(inner, 0, out=inner)
        values = np.maximum(values + inner, 0)
    return values.mean(axis=0)
