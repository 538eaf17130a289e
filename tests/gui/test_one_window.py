from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget


def test_opening_a_review_flashes_no_other_window(analyst, analysed_video, qapp):
    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Show and isinstance(watched, QWidget):
                shown.extend([watched] * watched.isWindow())
            return False

    shown, watcher = [], Watcher()
    qapp.installEventFilter(watcher)
    analyst.open(analysed_video)
    qapp.removeEventFilter(watcher)
    assert shown == []
