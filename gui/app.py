"""The way in from the command line."""

from pathlib import Path

from .display import check_display


def run(
    path: Path | None = None,
    *,
    demo: bool = False,
    out: Path | None = None,
    fps: float | None = None,
) -> int:
    """Open the window on a recording, a review folder, the demo or nothing, until it is closed."""
    check_display()
    # Imported only now: loading Qt needs the libraries that were just looked for.
    from .application import application
    from .window import MainWindow

    app = application()
    window = MainWindow()
    window.show()
    if demo:
        window.open_demo(out)
    elif path:
        window.open(path, out, fps)
    return app.exec()
