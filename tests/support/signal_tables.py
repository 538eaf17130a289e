"""Tables of signals, as an eye tracker and OpenFace write them."""

import numpy as np
from support.drawn_signals import aperture

from lidwatch.core.signals.tables.openface import EYE_LANDMARKS

STARTS = np.arange(300) / 30
OPENING = aperture(STARTS, [(2, 2.1), (5, 6.5)])
OUTLINE = np.array([-15, -5 + 1j, 5 + 1j, 15, 5 - 1j, -5 - 1j])


def eyelid_table(path, header="time_s,eyelid_left,eyelid_right", columns=None):
    columns = columns or (STARTS + 0.01, 8 * OPENING, 9 * OPENING)
    np.savetxt(path, np.column_stack(columns), "%.5f", ",", header=header, comments="")
    return path


def openface_row(frame, opening, face=0, success=1, distance=500):
    points = np.full(68, 64 + 100j)
    for eye, centre, way in zip(EYE_LANDMARKS, (40 + 60j, 88 + 60j), (1, -1), strict=True):
        points[list(eye)] = centre + way * OUTLINE.real + 2.25j * (1 + opening) * OUTLINE.imag
    row = {"frame": frame + 1, "face_id": face, "timestamp": frame / 30, "confidence": 0.98}
    row |= {"success": success, "pose_Tz": distance, "pose_Rx": 0.1, "pose_Ry": 0, "pose_Rz": 0}
    for axis, values in zip("xyXY", (points.real, points.imag, [0] * 68, [0] * 68), strict=True):
        row |= {f"{axis}_{point}": value for point, value in enumerate(values)}
    return row | {"AU12_r": 1.5, "AU45_r": 2.5 * (1 - opening)}


def openface_table(path, rows=None):
    rows = rows or [openface_row(*each) for each in enumerate(OPENING)]
    lines = [rows[0], *([f"{value:g}" for value in row.values()] for row in rows)]
    path.write_text("\n".join(", ".join(line) for line in lines))
    return path
