"""The way in from the command line."""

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
    from .window import MainWindow

    app = application()
    window = MainWindow()
    window.show()
    app.processEvents()  # It is drawn before the panels are imported.
    if demo:
        window.open_demo(out)
    elif path:
        window.opener.open(path, out, fps, blind)
    return app.exec()
