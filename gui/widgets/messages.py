"""Message boxes. Their text may hold file names, so it is never read as markup."""

from collections.abc import Callable, Hashable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QMessageBox, QWidget
from shiboken6 import isValid

from ...core.utils import LidwatchError, error_log, format_count

NAMES_SHOWN = 6
_silenced: set[Hashable] = set()
_error_box: list[QMessageBox] = []
"""The latest error box. With no window as its parent, only this reference keeps it alive."""


def ask_to_replace(parent: QWidget, paths: Sequence[Path], replace: Callable[[], None]) -> None:
    """Ask before overwriting files, and call `replace` if the user agrees."""
    names = [path.name for path in paths[:NAMES_SHOWN]]
    if more := len(paths) - len(names):
        names.append(f"and {more} more")
    question = f"Replace {format_count(len(paths), 'file')} in {paths[0].parent}?"
    ask_to_confirm(parent, "Replace files?", "\n".join([question, "", *names]), "Replace", replace)


def ask_to_confirm(
    parent: QWidget, title: str, question: str, verb: str, do: Callable[[], object]
) -> None:
    """Ask a question, with Cancel as the default, and call `do` if the user picks `verb`."""
    box = _make_box(parent, title, question)
    button = box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole)
    button.clicked.connect(lambda: do())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()


def show_unexpected_error(error: BaseException, log: Path | None = None) -> None:
    """Show an exception that nothing else handled, with the path of its log."""
    # An error in painting recurs on every repaint, so show one box, and let the user silence it.
    signature = error_log.error_signature(error)
    if signature in _silenced or any(isValid(box) and box.isVisible() for box in _error_box):
        return
    windows = (widget for widget in QApplication.topLevelWidgets() if widget.isVisible())
    parent = QApplication.activeModalWidget() or QApplication.activeWindow() or next(windows, None)
    box = _make_box(parent, "Lidwatch", str(error))
    _error_box[:] = [box]
    if not isinstance(error, LidwatchError):
        box.setText(
            "Lidwatch had an internal error, and did not finish what it was doing."
            " The corrections that it has shown are saved.\n\n"
            f"{error_log.summarise_error(error)}\n\n{error_log.describe_log_location(log)}"
        )
        box.setDetailedText(error_log.format_error_report(error))
        box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Ok))
        silence = QCheckBox("Do not show this error again until Lidwatch restarts", box)
        silence.toggled.connect(lambda on: (_silenced.add if on else _silenced.discard)(signature))
        box.setCheckBox(silence)
    box.open()


def _make_box(parent: QWidget | None, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setIcon(QMessageBox.Icon.Warning)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box
