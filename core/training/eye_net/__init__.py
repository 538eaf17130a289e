"""Train the eye net, which scores each eye as closed and as visible. Needs the `train` extra.

`fit` trains the network on `examples`, which are public eye images varied by `augmentation`, and
`tflite_writer` saves it. The trained net runs in `core.signals.face.eye_net`.
"""
