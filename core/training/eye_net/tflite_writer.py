"""Write the eye net as a TFLite model, which LiteRT runs several times faster than OpenCV."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
import tflite
from numpy.typing import NDArray

from ...signals.face import PATCH_SIZE

MIN_WEIGHTS_TO_QUANTISE = 100
SCHEMA_VERSION, FILE_IDENTIFIER = 3, b"TFL3"
BUFFER_ALIGNMENT = 16
SAME, VALID = tflite.Padding.SAME, tflite.Padding.VALID


class LayerWeights(NamedTuple):
    """One layer's weights in PyTorch's layout, with batch normalisation folded in."""

    weights: NDArray[np.float32]
    bias: NDArray[np.float32]
    stride: int = 1


def build_tflite_model(
    convolutions: Sequence[LayerWeights],
    hidden: LayerWeights,
    embed: LayerWeights,
    head: LayerWeights,
    outline: LayerWeights,
) -> bytes:
    """Return a TFLite file whose outputs are the head's log-odds, the outline and the embedding."""
    graph, side = _GraphBuilder(), PATCH_SIZE
    source = current = graph.add_tensor((1, side, side, 1))
    for layer in convolutions:
        padding = SAME
        # For an odd kernel, LiteRT's own padding would be on the other side from PyTorch's.
        if layer.stride > 1 and layer.weights.shape[-1] % 2:
            edges = graph.add_constant(np.array([[0, 0], [1, 0], [1, 0], [0, 0]], np.int32))
            shape = 1, side + 1, side + 1, layer.weights.shape[1]
            current = graph.add_operator(tflite.BuiltinOperator.PAD, [current, edges], shape)
            padding = VALID
        side //= layer.stride
        current = graph.add_convolution(current, layer, side, padding)
    # A dense layer over the last feature map is a convolution as large as the map.
    hidden = hidden._replace(weights=hidden.weights.reshape(len(hidden.bias), -1, side, side))
    features = graph.add_convolution(current, hidden, 1, VALID)

    def add_dense(inputs: int, layer: LayerWeights, relu: bool = False) -> int:
        layer = layer._replace(weights=layer.weights[..., None, None])
        return graph.add_convolution(inputs, layer, 1, VALID, relu)

    embedding = add_dense(features, embed, relu=True)
    outputs = [add_dense(embedding, head), add_dense(features, outline), embedding]
    return graph.finish([source], outputs)


class _GraphBuilder:
    """Builds a model of one subgraph. Each `add_` method returns the number of a new tensor."""

    def __init__(self) -> None:
        self._builder: Any = flatbuffers.Builder()
        self._tensors: list[int] = []
        self._operators: list[int] = []
        self._codes: list[int] = []
        self._buffers = [self._write_table("Buffer")]  # The format reserves an empty buffer 0.

    def add_tensor(
        self, shape: Sequence[int], dtype: int = tflite.TensorType.FLOAT32, **fields: int
    ) -> int:
        number = len(self._tensors)
        name, sizes = self._builder.CreateString(str(number)), self._write_integers(shape)
        self._tensors.append(
            self._write_table("Tensor", Name=name, Shape=sizes, Type=dtype, **fields)
        )
        return number

    def add_constant(self, values: NDArray[Any], **fields: int) -> int:
        data = values.tobytes()
        self._builder.Prep(BUFFER_ALIGNMENT, len(data))
        self._buffers.append(self._write_table("Buffer", Data=self._builder.CreateByteVector(data)))
        dtype = getattr(tflite.TensorType, values.dtype.name.upper())
        return self.add_tensor(values.shape, dtype, Buffer=len(self._buffers) - 1, **fields)

    def add_weights(self, values: NDArray[np.float32]) -> int:
        """Add a convolution's weights, quantised to int8 if there are enough to run faster so."""
        if values[0].size < MIN_WEIGHTS_TO_QUANTISE:
            return self.add_constant(values)
        scales = np.abs(values).max(axis=(1, 2, 3), keepdims=True, initial=1e-9) / 127
        quantisation = self._write_table(
            "QuantizationParameters",
            Scale=self._builder.CreateNumpyVector(scales.ravel()),
            ZeroPoint=self._builder.CreateNumpyVector(np.zeros(len(scales), np.int64)),
        )
        quantised = np.round(values / scales).astype(np.int8)
        return self.add_constant(quantised, Quantization=quantisation)

    def add_operator(
        self, code: int, inputs: list[int], shape: Sequence[int], **fields: int
    ) -> int:
        output = self.add_tensor(shape)
        operator = self._write_table(
            "Operator",
            OpcodeIndex=len(self._codes),
            Inputs=self._write_integers(inputs),
            Outputs=self._write_integers([output]),
            **fields,
        )
        self._operators.append(operator)
        self._codes.append(
            self._write_table("OperatorCode", BuiltinCode=code, DeprecatedBuiltinCode=code)
        )
        return output

    def add_convolution(
        self, source: int, layer: LayerWeights, side: int, padding: int, relu: bool = True
    ) -> int:
        weights = self.add_weights(np.moveaxis(layer.weights, 1, -1))
        activations = tflite.ActivationFunctionType
        options = self._write_table(
            "Conv2DOptions",
            Padding=padding,
            StrideH=layer.stride,
            StrideW=layer.stride,
            FusedActivationFunction=activations.RELU if relu else activations.NONE,
        )
        return self.add_operator(
            tflite.BuiltinOperator.CONV_2D,
            [source, weights, self.add_constant(layer.bias)],
            (1, side, side, len(layer.bias)),
            BuiltinOptionsType=tflite.BuiltinOptions.Conv2DOptions,
            BuiltinOptions=options,
        )

    def finish(self, inputs: list[int], outputs: list[int]) -> bytes:
        """Return the whole file, with these tensors as the model's inputs and outputs."""
        subgraph = self._write_table(
            "SubGraph",
            Tensors=self._write_vector(self._tensors),
            Operators=self._write_vector(self._operators),
            Inputs=self._write_integers(inputs),
            Outputs=self._write_integers(outputs),
        )
        model = self._write_table(
            "Model",
            Version=SCHEMA_VERSION,
            Subgraphs=self._write_vector([subgraph]),
            OperatorCodes=self._write_vector(self._codes),
            Buffers=self._write_vector(self._buffers),
        )
        self._builder.Finish(model, FILE_IDENTIFIER)
        return bytes(self._builder.Output())

    def _write_table(self, table: str, **fields: int) -> int:
        """Write a table, with its fields named as in the schema, and return its offset."""
        getattr(tflite, f"{table}Start")(self._builder)
        for name, value in fields.items():
            getattr(tflite, f"{table}Add{name}")(self._builder, value)
        return getattr(tflite, f"{table}End")(self._builder)

    def _write_integers(self, values: Sequence[int]) -> int:
        return self._builder.CreateNumpyVector(np.array(values, np.int32))

    def _write_vector(self, tables: list[int]) -> int:
        self._builder.StartVector(4, len(tables), 4)
        for offset in reversed(tables):
            self._builder.PrependUOffsetTRelative(offset)
        return self._builder.EndVector()
