"""Small videos of the drawn driver, written as cameras write them."""

from datetime import datetime, timedelta
from functools import cache

import av
import cv2
import numpy as np
from support.numbered_video import encode, numbered_image

from lidwatch.core.video.demo import DriverRenderer, DriveScript, ScriptedClosure

FPS = 20
DRIVE = DriveScript(
    6, [ScriptedClosure(0.6), ScriptedClosure(2.3), ScriptedClosure(3.6, 0.1, 1.1, 0.2)]
)
START = datetime(2024, 3, 4, 14, 5, 30)


@cache
def drawn_images():
    """`DRIVE` at `FPS`, with the noise of a sensor: two blinks and then a microsleep."""
    camera, rng = DriverRenderer(), np.random.default_rng(0)
    images = (cv2.resize(camera.render(pose), (320, 240)) for pose in DRIVE.poses(DRIVE.times(FPS)))
    return [cv2.add(image, rng.integers(0, 5, image.shape, np.uint8)) for image in images]


def write_video(path, images, start_s=None, fps=FPS, options=None, **settings):
    """Write grey images. `start_s` puts a time that long after `START` in the metadata."""

    def stamp(stream):
        if start_s is not None:
            clock = START + timedelta(seconds=start_s)
            stream.container.metadata["creation_time"] = f"{clock.isoformat()}Z"

    frames = (av.VideoFrame.from_ndarray(np.ascontiguousarray(each), "gray") for each in images)
    times, size = np.arange(len(images)) / fps, images[0].shape[::-1]
    options = {"preset": "ultrafast", "crf": "18"} if options is None else options
    path.parent.mkdir(parents=True, exist_ok=True)
    return encode(path, frames, times, size, fps=fps, options=options, prepare=stamp, **settings)


def numbered_part(path, first, count, start_s=None, fps=10, size=(64, 48)):
    """Write the numbered frames from `first` on."""
    images = [numbered_image(number, size) for number in range(first, first + count)]
    return write_video(path, images, start_s, fps)


def merge_streams(path, *videos):
    """Write one file with the video stream of each of these."""
    inputs = [av.open(video) for video in videos]
    with av.open(path, "w") as output:
        streams = [output.add_stream_from_template(each.streams.video[0]) for each in inputs]
        for source, stream in zip(inputs, streams, strict=True):
            with source:
                for packet in filter(lambda packet: packet.size, source.demux()):
                    packet.stream = stream
                    output.mux(packet)
    return path


def events_of(state):
    return [(event.kind.value, event.start_frame, event.end_frame) for event in state.events]
