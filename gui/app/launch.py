"""The entry point of the window, and the checks that must come before Qt is loaded."""

import ctypes
import os
import sys
from pathlib import Path

from ...core.utils import LidwatchError

# The libraries that Qt's xcb plugin needs and its wheel lacks, with the Debian package of each.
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
    """Raise `LidwatchError` if Qt could not open a window, since Qt would abort the process."""
    if sys.platform != "linux":
        return
    default = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    on_x11 = (os.environ.get("QT_QPA_PLATFORM") or default).startswith("xcb")
    display = os.environ.get("DISPLAY")
    if on_x11 and not display:
        raise LidwatchError(
            "cannot open the window: there is no display (DISPLAY is not set). "
            "Use 'lidwatch analyze' and 'lidwatch export', which need none"
        )
    needed = QT_LIBRARIES | XCB_LIBRARIES if on_x11 else QT_LIBRARIES
    if missing := [library for library in needed if not _can_load(library)]:
        packages = " ".join(needed[library] for library in missing)
        raise LidwatchError(
            f"cannot open the window: the system lacks {', '.join(missing)} "
            f"(on Debian and Ubuntu: sudo apt install {packages})"
        )
    if on_x11 and not _can_reach_x_server():
        raise LidwatchError(
            f"cannot open the window: the display {display} does not answer. Check DISPLAY"
        )


def _can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _can_reach_x_server() -> bool:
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
    demo_study: bool = False,
    out: Path | None = None,
    fps: float | None = None,
    blind: bool = False,
) -> int:
    """Show the window until it is closed, and return the exit status.

    It opens `path` (a recording, a review or a study), or a demo, or else the start page.
    The other arguments are those of `Opener.open`.
    """
    check_display()
    # Imported only now: loading Qt needs the libraries that were just checked.
    from .application import create_application

    app = create_application()
    try:
        from .window import MainWindow

        window = MainWindow()
        window.show()
        app.processEvents()  # Draw the window before the slow imports of a review.
        if demo or demo_study:
            window.opener.open_demo(out, study=demo_study)
        elif path:
            window.opener.open(path, out, fps, blind)
    except Exception as error:
        # There may be no terminal, so show a dialog, which needs the event loop.
        sys.excepthook(type(error), error, error.__traceback__)
        return app.exec() or 1
    return app.exec()
