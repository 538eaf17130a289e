"""The way in from the command line."""

import sys
from pathlib import Path

from .display import check_display


def run(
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
    from .application import application

    app = application()
    try:
        from ..window import MainWindow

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
