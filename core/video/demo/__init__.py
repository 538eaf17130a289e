"""Draw a synthetic infrared driver with exact ground truth, for the demo and the tests.

- `script`: what the driver does, as functions of time.
- `canvas`, `cabin`, `head`: the drawing.
- `render`: turning a script into a video file.
- `drowsy_drive`: the script and the video of `lidwatch demo`.
"""
