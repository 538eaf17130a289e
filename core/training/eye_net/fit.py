"""Define the eye net's layers, train it with PyTorch, and save it for LiteRT."""

from itertools import pairwise
from pathlib import Path

import torch

from ...signals import EMBEDDING_SIZE
from ...signals.face import PATCH_SIZE, normalise_patches
from ...utils import Job, Progress, atomic_write
from .examples import CLOSED, HIDDEN, EyePatchSampler
from .tflite_writer import LayerWeights, build_tflite_model

BATCH_SIZE = 128
LABEL_SMOOTHING = 0.01
"""Some labels are wrong, and softened targets also keep the score graded for half-closed eyes."""


class EyeNetModule(torch.nn.Module):
    """The eye net: six convolutions, a dense embedding, and a head with two outputs."""

    def __init__(self) -> None:
        super().__init__()
        nn, layers, channels = torch.nn, [], 1
        for width, stride in (16, 1), (24, 2), (24, 1), (40, 2), (40, 1), (56, 2):
            convolution = nn.Conv2d(channels, width, 3, stride, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
            channels = width
        features = channels * (PATCH_SIZE // 8) ** 2
        layers += [nn.Flatten(), nn.Dropout(0.1), nn.Linear(features, EMBEDDING_SIZE), nn.ReLU()]
        self.embed = nn.Sequential(*layers)
        self.head = nn.Linear(EMBEDDING_SIZE, 2)

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        """Return, for each patch, the log-odds of closed and of visible, and then the embedding."""
        embedding = self.embed(patches)
        return torch.cat([self.head(embedding), embedding], dim=1)

    def to_tflite(self) -> bytes:
        """Return the net as a TFLite file. It must be in evaluation mode."""
        nn = torch.nn
        convolutions = [
            _extract_weights(nn.utils.fuse_conv_bn_eval(layer, norm), layer.stride[0])
            for layer, norm in pairwise(self.embed)
            if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d)
        ]
        (dense,) = (layer for layer in self.embed if isinstance(layer, nn.Linear))
        return build_tflite_model(
            convolutions, _extract_weights(dense), _extract_weights(self.head)
        )


def fit_eye_net(data: Path, out: Path, steps: int, seed: int) -> Job[None]:
    """Train for `steps` batches on the data sets in the folder `data`, and write `out`."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # The same sums in the same order, on any number of cores.
    sampler = EyePatchSampler(data, seed)
    net = EyeNetModule().to(memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.12)
    cross_entropy = torch.nn.functional.binary_cross_entropy_with_logits
    for step in range(steps):
        patches, labels = sampler.draw_batch(BATCH_SIZE)
        outputs = net(torch.from_numpy(normalise_patches(patches)))
        visible, closed = torch.from_numpy(labels != HIDDEN), torch.from_numpy(labels == CLOSED)
        targets = (
            torch.stack([closed, visible], dim=1) * (1 - 2 * LABEL_SMOOTHING) + LABEL_SMOOTHING
        )
        loss = cross_entropy(outputs[visible, 0], targets[visible, 0])
        loss = loss + 0.6 * cross_entropy(outputs[:, 1], targets[:, 1])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        yield Progress("Training the eye net", step + 1, steps)
    with atomic_write(out) as draft:
        draft.write_bytes(net.eval().to_tflite())


def _extract_weights(module: torch.nn.Conv2d | torch.nn.Linear, stride: int = 1) -> LayerWeights:
    assert module.bias is not None
    return LayerWeights(module.weight.detach().numpy(), module.bias.detach().numpy(), stride)
