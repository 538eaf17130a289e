"""Classify each frame's eye state from the signals: the stage between `signals` and `events`.

- `states`, `kinds`: the eye states, the kinds of event and the model's output.
- `classification`: the whole stage, as one function.
- `calibration`, `normalisation`: the signals relative to this driver's open eyes.
- `classifiers`, `patches`: the interchangeable eye-state classifiers.
- `closures`, `lowerings`: long lowerings, judged as microsleeps, possible ones or looks down.
- `temporal_model`: the fitted weights behind that and the default classifier.
- `gestures`: yawns, nods and head turns.
- `store`: `states.h5`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
