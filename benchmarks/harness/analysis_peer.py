"""The peer: MediaPipe's FaceMesh with refined landmarks on every frame, decoded by OpenCV.

It runs in an environment of its own: PYTHON benchmarks/harness/analysis_peer.py VIDEO
"""

import sys

import cv2
import mediapipe

capture, frames, faces = cv2.VideoCapture(sys.argv[1]), 0, 0
with mediapipe.solutions.face_mesh.FaceMesh(refine_landmarks=True) as mesh:
    while (image := capture.read()[1]) is not None:
        found = mesh.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)).multi_face_landmarks
        frames, faces = frames + 1, faces + bool(found)
print(f"frames {frames}, with a face {faces}")
