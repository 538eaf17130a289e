"""Runs `lidwatch PATH` for study.py, and prints the clock as each thing has been drawn."""

import sys
import time
from statistics import median

from PySide6.QtCore import QEvent, QEventLoop, QObject, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from lidwatch.cli.main import main
from lidwatch.gui.app import application

WORKED_OUT = 20
plain_application = application.create_application


class Watcher(QObject):
    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self._window = None
        self._seen: set[str] = set()
        self._timer = QTimer(self, interval=10)
        self._timer.timeout.connect(self._look)
        self._timer.start()
        app.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and hasattr(watched, "navigator"):
            self._window = watched
            self.parent().removeEventFilter(self)
            self._say("window")
        return False

    def _look(self) -> None:
        if not (window := self._window):
            return
        if (
            window.navigator.has_review
            and not window.navigator.workspace.session.player.decoded.image.isNull()
        ):
            self._drawn("image")
            window.close()
        elif window.navigator.on_study and (drives := window.navigator.study_session.page.listed):
            self._drawn("rows")
            if (read := sum(drive.metrics is not None for drive in drives)) >= WORKED_OUT:
                self._drawn("figures")
                self._timer.stop()
                print("read", read, len(drives), flush=True)
                if read == len(drives):
                    self._time_results(window.navigator.study_session.page)
                window.close()

    def _time_results(self, page: QObject) -> None:
        for tab, name in (2, "overview"), (3, "scores"), (0, "list"):
            page.show_tab(tab)
            if results := {2: page.overview, 3: page.validation}.get(tab):
                results.shown.connect((loop := QEventLoop()).quit)
                loop.exec()
                QApplication.processEvents()
                self._drawn(name)
            taken = []
            for change in 3 * [
                *2 * [lambda: page.attribute_filter.toggle_value("shift", "night")],
                lambda: page.search.setText("drive 1"),
                page.search.clear,
            ]:
                began = time.perf_counter(), time.thread_time()
                change()
                QApplication.processEvents()
                taken.append((time.perf_counter() - began[0], time.thread_time() - began[1]))
            # The slowest of the four changes, each by its median.
            slowest = (
                max(median(column[at::4]) for at in range(4)) for column in zip(*taken, strict=True)
            )
            print(f"filter_{name}", *slowest, flush=True)

    def _drawn(self, what: str) -> None:
        if what not in self._seen:
            self._seen.add(what)
            self._window.repaint()
            self._say(what)

    def _say(self, what: str) -> None:
        print(what, time.time(), time.process_time(), flush=True)


def watched() -> QApplication:
    app = plain_application()
    Watcher(app)
    return app


if __name__ == "__main__":
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[2])
    application.create_application = watched
    main([sys.argv[1]])
