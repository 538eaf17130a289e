"""The eye net's weights as a LiteRT file, which runs several times faster than on OpenCV."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated
from numpy.typing import NDArray

from ...signals.face.eye_net import PATCH_SIZE

schema: Any = schema_py_generated  # Generated code, whose fields have no types.
MIN_WEIGHTS_TO_QUANTISE = 100
SCHEMA_VERSION, FILE_IDENTIFIER = 3, b"TFL3"


class LayerWeights(NamedTuple):
    """Weights as PyTorch lays them out, with batch normalisation folded in."""

    weights: NDArray[np.float32]
    bias: NDArray[np.float32]
    stride: int = 1


def build_tflite_model(
    convolutions: Sequence[LayerWeights], embed: LayerWeights, head: LayerWeights
) -> bytes:
    """Its outputs are the two log-odds and the embedding."""
    graph, side = _Graph(), PATCH_SIZE
    first = flowing = graph.tensor((1, side, side, 1))
    for layer in convolutions:
        padding = schema.Padding.SAME
        if layer.stride > 1:  # LiteRT's own padding would be on the other side from PyTorch's.
            edges = graph.constant(np.array([[0, 0], [1, 0], [1, 0], [0, 0]], np.int32))
            shape = 1, side + 1, side + 1, layer.weights.shape[1]
            flowing, padding = graph.step("PAD", [flowing, edges], shape), schema.Padding.VALID
        side //= layer.stride
        flowing = graph.convolve(flowing, layer, side, padding)
    # A dense layer over the last map is a convolution as large as the map.
    embed = embed._replace(weights=embed.weights.reshape(len(embed.bias), -1, side, side))
    embedding = graph.convolve(flowing, embed, 1, schema.Padding.VALID)
    head = head._replace(weights=head.weights[..., None, None])
    log_odds = graph.convolve(embedding, head, 1, schema.Padding.VALID, rectified=False)
    return graph.packed(first, [log_odds, embedding])


class _Graph:
    def __init__(self) -> None:
        self._model, self._graph = schema.ModelT(), schema.SubGraphT()
        self._model.version, self._model.subgraphs = SCHEMA_VERSION, [self._graph]
        self._model.buffers, self._model.operatorCodes = [schema.BufferT()], []
        self._graph.tensors, self._graph.operators = [], []

    def tensor(self, shape: Sequence[int], kind: str = "FLOAT32", buffer: int = 0) -> int:
        tensor, number = schema.TensorT(), len(self._graph.tensors)
        tensor.shape, tensor.type = list(shape), getattr(schema.TensorType, kind)
        tensor.buffer, tensor.name = buffer, str(number)
        self._graph.tensors.append(tensor)
        return number

    def constant(self, values: NDArray[Any]) -> int:
        buffer = schema.BufferT()
        buffer.data = np.frombuffer(values.tobytes(), np.uint8)
        self._model.buffers.append(buffer)
        return self.tensor(values.shape, values.dtype.name.upper(), len(self._model.buffers) - 1)

    def weights(self, values: NDArray[np.float32]) -> int:
        """In eight bits they run up to twice as fast, where there are enough of them."""
        if values[0].size < MIN_WEIGHTS_TO_QUANTISE:
            return self.constant(values)
        steps = np.abs(values).max(axis=(1, 2, 3), keepdims=True, initial=1e-9) / 127
        number = self.constant(np.round(values / steps).astype(np.int8))
        self._graph.tensors[number].quantization = rounding = schema.QuantizationParametersT()
        rounding.scale, rounding.zeroPoint = steps.ravel(), np.zeros(len(steps), np.int64)
        return number

    def step(self, name: str, inputs: list[int], shape: Sequence[int]) -> int:
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = code.deprecatedBuiltinCode = getattr(schema.BuiltinOperator, name)
        operator.opcodeIndex = len(self._model.operatorCodes)
        operator.inputs, operator.outputs = inputs, [self.tensor(shape)]
        self._model.operatorCodes.append(code)
        self._graph.operators.append(operator)
        return operator.outputs[0]

    def convolve(
        self, source: int, layer: LayerWeights, side: int, padding: int, rectified: bool = True
    ) -> int:
        weights, bias = self.weights(np.moveaxis(layer.weights, 1, -1)), self.constant(layer.bias)
        result = self.step("CONV_2D", [source, weights, bias], (1, side, side, len(layer.bias)))
        options, operator = schema.Conv2DOptionsT(), self._graph.operators[-1]
        options.padding, options.strideH, options.strideW = padding, layer.stride, layer.stride
        if rectified:
            options.fusedActivationFunction = schema.ActivationFunctionType.RELU
        operator.builtinOptionsType = schema.BuiltinOptions.Conv2DOptions
        operator.builtinOptions = options
        return result

    def packed(self, source: int, results: list[int]) -> bytes:
        self._graph.inputs, self._graph.outputs = [source], results
        builder = flatbuffers.Builder()
        builder.Finish(self._model.Pack(builder), FILE_IDENTIFIER)
        return bytes(builder.Output())
