"""Folders of frames whose brightness gives their number."""

import cv2
import numpy as np

from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.sources.opening import read_recording


def frame_folder(path, count=12, name="cam_{}_1.pgm", first=0, kind=np.uint8, gain=1):
    path.mkdir(parents=True, exist_ok=True)
    for frame in range(count):
        file = path / name.format(first + frame)
        image = np.full((24, 32), 10 * frame * gain, kind)
        file.write_bytes(cv2.imencode(file.suffix, image)[1].tobytes())
    return path


def opened(path, fps=None):
    return finish(read_recording(path, fps))


def shown(recording):
    with recording.reader(grey=True) as reader:
        return [round(image.mean() / 10) for image in reader.frames()]
