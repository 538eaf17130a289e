"""Two drawn people side by side, who blink at different times."""

import cv2
import numpy as np

from lidwatch.core.demo.film import Camera
from lidwatch.core.demo.script import Closure, Drive
from lidwatch.core.video.writer import VideoWriter

LEFT = Drive(3, [Closure(0.4, hold=0.2)], absences=[(2, 3)])
RIGHT = Drive(3, [Closure(1.2, hold=0.2), Closure(2.3, hold=0.2)])
LEFT_FACE, RIGHT_FACE = (200, 225), (560, 228)
RIGHT_SEAT, EMPTY_SEAT = (400, 0, 320, 480), (0, 380, 100, 100)


def two_drivers(path, left=LEFT, right=RIGHT, fps=15):
    """The one on the left is nearer to the camera, and so is taken for the driver."""
    times, camera = left.times(fps), Camera()
    with VideoWriter(path, 720, 480, synthetic=True, preset="ultrafast") as writer:
        for time_s, *poses in zip(times, left.poses(times), right.poses(times), strict=True):
            near, far = (_round_the_seat(camera.picture(pose)) for pose in poses)
            far = np.pad(cv2.resize(far, (320, 384)), ((48, 48), (0, 0)))
            writer.write(np.hstack([near, far]), float(time_s))
    return path


def _round_the_seat(picture):
    middle = picture.shape[1] // 2
    return picture[:, middle - 200 : middle + 200]
