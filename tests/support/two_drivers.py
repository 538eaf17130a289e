"""Two drawn people side by side, who blink at different times."""

import cv2
import numpy as np

from lidwatch.core.video.demo.render import DriverRenderer
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure
from lidwatch.core.video.writer import VideoWriter

LEFT = DriveScript(3, [ScriptedClosure(0.4, hold=0.2)], absences=[(2, 3)])
RIGHT = DriveScript(3, [ScriptedClosure(1.2, hold=0.2), ScriptedClosure(2.3, hold=0.2)])
LEFT_FACE, RIGHT_FACE = (200, 225), (560, 228)
RIGHT_SEAT, EMPTY_SEAT = (400, 0, 320, 480), (0, 380, 100, 100)


def two_drivers(path, left=LEFT, right=RIGHT, fps=15):
    """The one on the left is nearer to the camera, and so is taken for the driver."""
    times, camera = left.times(fps), DriverRenderer()
    with VideoWriter(path, 720, 480, synthetic=True, preset="ultrafast") as writer:
        for time_s, *poses in zip(times, left.poses(times), right.poses(times), strict=True):
            near, far = (_round_the_seat(camera.render(pose)) for pose in poses)
            far = np.pad(cv2.resize(far, (320, 384)), ((48, 48), (0, 0)))
            writer.write(np.hstack([near, far]), float(time_s))
    return path


def _round_the_seat(picture):
    middle = picture.shape[1] // 2
    return picture[:, middle - 200 : middle + 200]
