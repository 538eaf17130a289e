"""The playhead, and the frames that follow it."""
