"""The LSTM and the TCN as PyTorch modules, for training.

`core.sleepiness.models.nets` computes the same in NumPy, for prediction.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, linear, pad, relu

from ....sleepiness.models import KERNEL


class LstmNet(nn.Module):
    """Maps sequences of shape (batch, steps, inputs) to class logits, from the last state."""

    def __init__(self, inputs: int, hidden: int, layers: int, classes: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden, layers, batch_first=True)
        self.head = nn.Linear(hidden, classes)

    def forward(self, steps: Tensor) -> Tensor:
        states, _ = self.lstm(steps)
        return self.head(states[:, -1])


class TcnNet(nn.Module):
    """Maps the same sequences to class logits, through dilated causal convolutions."""

    def __init__(self, inputs: int, hidden: int, layers: int, classes: int) -> None:
        super().__init__()
        self.entry = nn.Conv1d(inputs, hidden, 1)
        self.dilations = [2 ** (number // 2) for number in range(2 * layers)]
        self.convolutions = nn.ModuleList(
            nn.Conv1d(hidden, hidden, KERNEL, dilation=dilation) for dilation in self.dilations
        )
        self.head = nn.Linear(hidden, classes)

    def forward(self, steps: Tensor) -> Tensor:
        # As a one-row image with its channels last, which a CPU convolves 1.5 times as fast.
        entry = linear(steps, self.entry.weight[..., 0], self.entry.bias)
        values = inner = entry.transpose(1, 2)[:, :, None]
        for number, dilation in enumerate(self.dilations):
            weight, bias = self.convolutions[number].parameters()
            past = pad(inner, ((KERNEL - 1) * dilation, 0))
            inner = relu(conv2d(past, weight[:, :, None], bias, dilation=(1, dilation)))
            if number % 2:
                values = inner = relu(values + inner)
        return self.head(values.mean(dim=(2, 3)))


NETS = {"lstm": LstmNet, "tcn": TcnNet}


def initialise_weights(net: nn.Module, steps: int, random: np.random.Generator) -> None:
    """Draw a network's first weights from `random`, not PyTorch's global generator.

    An LSTM's gates start with time scales of up to `steps` (chrono initialisation). With no bias, a
    cell would forget half of its state at each step, and could not learn from a closure a minute
    ago.
    """
    weights = {}
    for name, tensor in net.state_dict().items():
        bound = tensor[0].numel() ** -0.5 if "weight" in name else 0
        weights[name] = values = random.uniform(-bound, bound, tuple(tensor.shape))
        if "bias_ih" in name:
            input_gate, forget_gate, _, _ = values.reshape(4, -1)
            forget_gate[:] = np.log(random.uniform(1, steps, len(forget_gate)))
            input_gate[:] = -forget_gate
    net.load_state_dict({name: torch.from_numpy(values) for name, values in weights.items()})
