"""Find the driver in video frames, track the face, and measure the head, eyelids and eyes.

`seats` decides who the driver is, `tracking` follows that face with the models of `mediapipe_nets`,
and `measurement` runs `lids` and `eye_net` on it to produce rows of signals.
"""
