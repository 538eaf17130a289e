"""The eye net on the test people of the MRL set: python benchmarks/eye_net.py DATA/eyes"""

from pathlib import Path

import click
import cv2
import numpy as np

from lidwatch.core.signals.face.eye_net import PATCH_SIZE, EyeNet

SUREST = 0.85


@click.command()
@click.argument("data", type=Path)
def main(data: Path) -> None:
    with np.load(data / "mrl_48.npz") as mrl:
        test = mrl["is_test"]
        images, closed, glasses = mrl["images"][test], ~mrl["is_open"][test], mrl["glasses"][test]
    size = PATCH_SIZE, PATCH_SIZE
    patches = np.stack([cv2.resize(image, size, interpolation=cv2.INTER_AREA) for image in images])
    net = EyeNet()
    score = np.concatenate([net(batch).closed_score for batch in np.array_split(patches, 100)])
    right = (score > 0) == closed
    groups = {
        "all": np.ones_like(closed),
        f"surest {SUREST:.0%}": np.abs(score) >= np.quantile(np.abs(score), 1 - SUREST),
        "with glasses": glasses,
        "without glasses": ~glasses,
    }
    for name, chosen in groups.items():
        balanced = (right[chosen & closed].mean() + right[chosen & ~closed].mean()) / 2
        print(f"{name:16} {chosen.sum():5} patches, balanced accuracy {balanced:.3f}")


if __name__ == "__main__":
    main()
