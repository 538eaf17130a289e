"""Stage 1: open recordings and read their frames. The next stage, `signals`, measures the frames.

A frame is identified by its index in the table of presentation times, never by time x frame rate.

- `times`: `FrameTimes`, that table, and the parsing of positions that users type.
- `images`: converting decoded frames to upright 8-bit images.
- `recording`: `Recording`, the interface to every kind of footage, and its readers.
- `frame_cache`, `writer`: caching frames for playback, and writing MP4 files.
- `ffmpeg`: indexing and frame-exact decoding of one video file.
- `sources`: the kinds of recording, and `read_recording`, which opens any of them.
- `demo`: a synthetic driver with exact ground truth, for the demo and the tests.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
