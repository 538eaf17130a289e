"""Checks made before Qt starts, because Qt aborts the process where it cannot open a window.

The way in from the command line.
"""

import ctypes
import os
import sys
from pathlib import Path

from ...core.utils.errors import LidwatchError

# What Qt's xcb plugin links to and the wheel leaves out, with the Debian package of each.
XCB_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
# Without these even importing Qt's widgets fails.
QT_LIBRARIES = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}


def check_display() -> None:
    if sys.platform != "linux":
        return
    usual = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    on_x11 = (os.environ.get("QT_QPA_PLATFORM") or usual).startswith("xcb")
    display = os.environ.get("DISPLAY")
    if on_x11 and not display:
        raise LidwatchError(
            "cannot open the window: there is no display (DISPLAY is not set); "
            "'lidwatch analyze' and 'lidwatch export' need none"
        )
    needed = QT_LIBRARIES | XCB_LIBRARIES if on_x11 else QT_LIBRARIES
    if missing := [library for library in needed if not _loads(library)]:
        packages = " ".join(needed[library] for library in missing)
        raise LidwatchError(
            f"cannot open the window: the system lacks {', '.join(missing)} "
            f"(on Debian and Ubuntu: sudo apt install {packages})"
        )
    if on_x11 and not _x_server_answers():
        raise LidwatchError(f"cannot open the window: the display {display} does not answer")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed


def run_window(
    path: Path | None = None,
    *,
    demo: bool = False,
    out: Path | None = None,
    fps: float | None = None,
    blind: bool = False,
) -> int:
    """Open the window on a recording, a review, a study, the demo or nothing, until it closes."""
    check_display()
    # Imported only now: loading Qt needs the libraries that were just looked for.
    from .application import create_application

    app = create_application()
    try:
        from .window import MainWindow

        window = MainWindow()
        window.show()
        app.processEvents()  # It is drawn before the panels are imported.
        if demo:
            window.open_demo(out)
        elif path:
            window.opener.open(path, out, fps, blind)
    except Exception as error:
        # Started from an icon, there is no terminal to read it in, and a dialog needs the loop.
        sys.excepthook(type(error), error, error.__traceback__)
        return app.exec() or 1
    return app.exec()
