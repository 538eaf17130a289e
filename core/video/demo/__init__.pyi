from .drowsy_drive import make_demo, make_demo_attachments
from .render import REST_X, REST_Y, DriverRenderer, render_drive
from .script import DriverPose, DriveScript, ScriptedClosure, ScriptedGlance

__all__ = [
    "REST_X",
    "REST_Y",
    "DriveScript",
    "DriverPose",
    "DriverRenderer",
    "ScriptedClosure",
    "ScriptedGlance",
    "make_demo",
    "make_demo_attachments",
    "render_drive",
]
