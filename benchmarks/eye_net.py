"""The eye net on the data sets that are kept for tests: python benchmarks/eye_net.py DATA"""

from pathlib import Path

import click
import numpy as np

from lidwatch.core.signals.face.eye_net import CLOSED, EYE_MODEL, EyeNet
from lidwatch.core.signals.face.lids import eye_aspect_ratio
from lidwatch.core.training.eye_net.corpus import locate_mrl_eye, read_still_faces
from lidwatch.core.training.eye_net.teacher import IrisModel

SUREST = 0.85


def report_infrared(net: EyeNet, path: Path) -> None:
    with np.load(path) as mrl:
        test = mrl["is_test"]
        images, closed, glasses = mrl["images"][test], ~mrl["is_open"][test], mrl["glasses"][test]
    eyes = [locate_mrl_eye(image) for image in images]
    score = net.measure(list(images), eyes, [False] * len(eyes)).log_odds[:, CLOSED]
    right = (score > 0) == closed
    groups = {
        "all": np.ones_like(closed),
        f"surest {SUREST:.0%}": np.abs(score) >= np.quantile(np.abs(score), 1 - SUREST),
        "with glasses": glasses,
        "without glasses": ~glasses,
    }
    for name, chosen in groups.items():
        balanced = (right[chosen & closed].mean() + right[chosen & ~closed].mean()) / 2
        print(
            f"MRL, {name:16} {chosen.sum():5} patches: accuracy {right[chosen].mean():.3f},"
            f" balanced {balanced:.3f}"
        )


def report_aspect_ratio(net: EyeNet, folder: Path) -> None:
    teacher, ears = IrisModel(), []
    for row, image, mesh in read_still_faces(folder):
        labelled = [row.number(column) for column in ("ear_imgleft", "ear_imgright")]
        by_net = net.measure([image, image], mesh.eyes, [False, True]).lids
        by_iris = np.stack([teacher.fit(image, eye, bool(n)) for n, eye in enumerate(mesh.eyes)])
        ears += zip(labelled, eye_aspect_ratio(by_net), eye_aspect_ratio(by_iris), strict=True)
    labelled, *measured = np.array(ears).T
    for name, ear in zip(("eye net", "iris model"), measured, strict=True):
        print(
            f"EAR of {len(ear)} eyes, {name}: correlation with the labelled points"
            f" {np.corrcoef(labelled, ear)[0, 1]:.3f},"
            f" mean absolute error {np.abs(ear - labelled).mean():.3f}"
        )


@click.command()
@click.argument("data", type=Path)
@click.option("--net", type=Path, help="Score this file instead of the shipped net.")
def main(data: Path, net: Path | None) -> None:
    eye_net = EyeNet(str(net.resolve()) if net else EYE_MODEL)
    report_infrared(eye_net, data / "eyes" / "mrl_48.npz")
    report_aspect_ratio(eye_net, data / "faces" / "helen_afw")


if __name__ == "__main__":
    main()
