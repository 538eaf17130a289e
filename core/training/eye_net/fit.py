"""Define the eye net in PyTorch, and train it.

A base net learns from stills, infrared patches and drawn eyes. It is then fine-tuned with the
clips added: once with all their people, to ship, and once without each fold of them, to validate.
"""

import copy
import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch

from ...signals import EMBEDDING_SIZE, IndexArray
from ...signals.face import (
    INNER,
    IRIS,
    LIDS_SHAPE,
    LOWER,
    OUTER,
    PATCH_SIZE,
    RADIUS,
    UPPER,
    mirror_lids,
    normalise_patches,
)
from ...utils import Job, Progress, atomic_write
from ..labelled_videos import FOLDS_FILE, assign_folds, read_blink_videos, read_closure_videos
from .corpus import EyeCorpus, EyeLabel, collect_corpus
from .examples import CLIPS, STILLS, EyeExamples, make_examples
from .tflite_writer import LayerWeights, build_tflite_model

CONVOLUTIONS = (16, 4, 2), (24, 3, 1), (40, 3, 2), (40, 3, 1), (64, 3, 2)
"""The channels, kernel size and stride of each."""
HIDDEN_UNITS = 96
OUTLINE_SCALE = 0.2
BATCH_SIZE, CLIPS_IN_BATCH = 64, 24
STILLS_PER_STEP, CLIPS_PER_STEP = 14, 3
"""How many augmented examples are made for each step of the base net's training."""
FINE_TUNING_SHARE = 0.1
BASE_RATE, FINE_TUNING_RATE = 5e-3, 1.2e-3
FOLDS = 3
LABEL_SMOOTHING = 0.01
"""Some labels are wrong, and softened targets also keep the scores graded."""
TARGETS = {
    EyeLabel.OPEN: (0, 0, 1),
    EyeLabel.DOWN: (0.03, 1, 1),
    EyeLabel.CLOSED: (1, 1, 1),
    EyeLabel.LOWERED: (0.4, 1, 1),
    EyeLabel.NOT_CLOSED: (0, np.nan, 1),
    EyeLabel.UNLABELLED: (np.nan, np.nan, np.nan),
    EyeLabel.HIDDEN: (np.nan, np.nan, 0),
}
"""Closed, lowered and visible. NaN teaches nothing."""
LOSS_WEIGHTS = 1.3, 0.3, 0.6


class EyeNetModule(torch.nn.Module):
    """The eye net's layers."""

    def __init__(self) -> None:
        super().__init__()
        nn, layers, channels = torch.nn, [], 1
        for width, kernel, stride in CONVOLUTIONS:
            convolution = nn.Conv2d(channels, width, kernel, stride, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
            channels = width
        self.convolutions = nn.Sequential(*layers)
        self.hidden = nn.Linear(channels * (PATCH_SIZE // 8) ** 2, HIDDEN_UNITS, bias=False)
        self.hidden_norm = nn.BatchNorm1d(HIDDEN_UNITS)
        self.embed = nn.Linear(HIDDEN_UNITS, EMBEDDING_SIZE)
        self.head = nn.Linear(EMBEDDING_SIZE, 3)
        self.outline = nn.Linear(HIDDEN_UNITS, 2 * LIDS_SHAPE[0])
        nn.init.zeros_(self.outline.weight)
        self.to(memory_format=torch.channels_last)  # pyright: ignore[reportCallIssue]

    def forward(self, patches: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the log-odds of closed, lowered and visible, and the outline."""
        features = self.hidden_norm(self.hidden(self.convolutions(patches).flatten(1))).relu()
        lids = OUTLINE_SCALE * self.outline(features)
        return self.head(self.embed(features).relu()), lids.view(-1, *LIDS_SHAPE)

    def to_tflite(self) -> bytes:
        """Return the net as a TFLite file."""
        nn = torch.nn
        self.eval()
        convolutions = [
            _extract_weights(nn.utils.fuse_conv_bn_eval(layer, norm), layer.stride[0])
            for layer, norm in pairwise(self.convolutions)
            if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d)
        ]
        hidden = nn.utils.fuse_linear_bn_eval(self.hidden, self.hidden_norm)
        *dense, outline = map(_extract_weights, (hidden, self.embed, self.head, self.outline))
        outline = LayerWeights(outline.weights * OUTLINE_SCALE, outline.bias * OUTLINE_SCALE)
        return build_tflite_model(convolutions, dense[0], dense[1], dense[2], outline)


class ExamplePool(NamedTuple):
    """Examples, the rows of them that may be used, and how many go into each batch."""

    examples: EyeExamples
    rows: IndexArray
    per_batch: int


def fit_eye_net(
    data: Path, out: Path, steps: int, seed: int, held_out: Path | None = None
) -> Job[None]:
    """Train on the data sets in the folder `data`, and write the net to `out`.

    The base net takes `steps` batches. The folder `held_out` gets a net for each fold of the clips'
    people, and a file that says which net has not seen whom.
    """
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # The same sums in the same order, on any number of cores.
    cv2.setNumThreads(1)
    corpus = yield from collect_corpus(data)
    stills = yield from make_examples(corpus, STILLS, STILLS_PER_STEP * steps, seed)
    clips = yield from make_examples(corpus, CLIPS, CLIPS_PER_STEP * steps, seed + 1)
    base, pool = EyeNetModule(), ExamplePool(stills, np.arange(len(stills.row)), BATCH_SIZE)
    yield from train_net(base, [pool], steps, BASE_RATE, seed)

    left_out: dict[Path, list[str]] = {out: []}
    if held_out:
        videos = read_closure_videos(data / "closures") + read_blink_videos(data / "blinks")
        nets = {person: f"fold{n}.tflite" for person, n in assign_folds(videos, FOLDS).items()}
        held_out.mkdir(parents=True, exist_ok=True)
        with atomic_write(held_out / FOLDS_FILE) as draft:
            draft.write_text(json.dumps(nets, indent=1), encoding="utf-8")
        for person, name in nets.items():
            left_out.setdefault(held_out / name, []).append(person)
    for path, people in left_out.items():
        net = yield from fine_tune(base, corpus, stills, clips, people, steps, seed)
        with atomic_write(path) as draft:
            draft.write_bytes(net.to_tflite())


def fine_tune(
    base: EyeNetModule,
    corpus: EyeCorpus,
    stills: EyeExamples,
    clips: EyeExamples,
    left_out: Sequence[str],
    base_steps: int,
    seed: int,
) -> Job[EyeNetModule]:
    """Return a copy of the base net that has also learned from the clips, but for some people."""
    allowed = np.flatnonzero(~np.isin(corpus.person[clips.row], left_out))
    pools = [
        ExamplePool(stills, np.arange(len(stills.row)), BATCH_SIZE - CLIPS_IN_BATCH),
        ExamplePool(clips, allowed, CLIPS_IN_BATCH),
    ]
    net, steps = copy.deepcopy(base), max(round(base_steps * FINE_TUNING_SHARE), 20)
    yield from train_net(net, pools, steps, FINE_TUNING_RATE, seed + 1)
    return net


def train_net(
    net: EyeNetModule, pools: Sequence[ExamplePool], steps: int, rate: float, seed: int
) -> Job[None]:
    """Train the net in place for `steps` batches, with a learning rate that peaks at `rate`."""
    rng = np.random.default_rng(seed)
    optimiser = torch.optim.AdamW(net.train().parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.1)
    targets = torch.tensor([TARGETS[label] for label in EyeLabel], dtype=torch.float32)
    for step in range(steps):
        drawn = [(pool.examples, rng.choice(pool.rows, pool.per_batch)) for pool in pools]
        patches = np.concatenate([examples.patches[rows] for examples, rows in drawn])
        lids = np.concatenate([examples.lids[rows] for examples, rows in drawn], dtype=np.float32)
        labels = np.concatenate([examples.label[rows] for examples, rows in drawn], dtype=np.intp)
        patches[::2], lids[::2] = patches[::2, :, ::-1], mirror_lids(lids[::2])
        log_odds, outline = net(torch.from_numpy(normalise_patches(patches))[:, None])
        loss = _label_loss(log_odds, targets[torch.from_numpy(labels)])
        loss = loss + _outline_loss(outline, torch.from_numpy(lids))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        yield Progress("Training the eye net", step + 1, steps)


def _label_loss(log_odds: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    weights = targets.isfinite() * torch.tensor(LOSS_WEIGHTS)
    soft = targets.nan_to_num() * (1 - 2 * LABEL_SMOOTHING) + LABEL_SMOOTHING
    cross_entropy = torch.nn.functional.binary_cross_entropy_with_logits
    return cross_entropy(log_odds, soft, weights, reduction="sum") / len(targets)


def _outline_loss(outline: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """The gap between the lids counts most, since EAR is read from it."""
    taught = targets[:, 0, 0].isfinite()
    error = outline[taught] - targets[taught]
    centre = error[:, [OUTER, INNER]].mean(dim=1, keepdim=True)
    terms = (
        (2.0, error),
        (1.0, error[:, :IRIS] - centre),
        (5.0, (error[:, UPPER] - error[:, LOWER])[..., 1]),
        (1.0, error[:, IRIS:RADIUS] - centre),
    )
    huber = torch.nn.functional.smooth_l1_loss
    return torch.stack([w * huber(e, torch.zeros_like(e), beta=0.02) for w, e in terms]).sum()


def _extract_weights(module: torch.nn.Conv2d | torch.nn.Linear, stride: int = 1) -> LayerWeights:
    assert module.bias is not None
    return LayerWeights(module.weight.detach().numpy(), module.bias.detach().numpy(), stride)
