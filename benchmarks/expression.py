"""The brow and lip distances on photographs of the same people with and without a smile.

python benchmarks/expression.py DATA/faces/london
"""

import csv
import time
import zipfile
from pathlib import Path

import click
import cv2
import numpy as np

from lidwatch.core.signals import EXPRESSION_PARTS
from lidwatch.core.signals.face.expression import measure_expression
from lidwatch.core.signals.face.mediapipe_nets import MeshNet
from lidwatch.core.signals.face.square import Square


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    net, by_person, fit_s, measure_s = MeshNet(), {}, 0.0, 0.0
    with (folder / "labels.csv").open() as labels, zipfile.ZipFile(folder / "images.zip") as images:
        for row in csv.DictReader(labels):
            encoded = np.frombuffer(images.read(row["file"]), np.uint8)
            image = cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)
            began, side = time.process_time(), len(image)
            if mesh := net.confirm(image, Square(side / 2, side * 0.53, side * 0.7)):
                mesh.head_pose, mesh.eye_span  # noqa: B018 - an analysis has these already
                fitted = time.process_time()
                values = measure_expression(mesh)
                fit_s += (fitted - began) / 2
                measure_s += time.process_time() - fitted
                by_person.setdefault(row["person"], {})[row["condition"] != "neutral"] = values
    pairs = np.array([[own[False], own[True]] for own in by_person.values() if len(own) == 2])
    print(f"{len(pairs)} people; measuring takes {measure_s / fit_s:.1%} of a mesh's time")
    print(f"{'':18} neutral  smiling  larger in the smile")
    for name, (neutral, smiling) in zip(EXPRESSION_PARTS, pairs.T, strict=True):
        larger = (smiling > neutral).mean()
        print(f"{name:18} {neutral.mean():7.3f}  {smiling.mean():7.3f}  {larger:.0%}")


if __name__ == "__main__":
    main()
