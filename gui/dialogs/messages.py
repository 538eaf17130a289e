"""Message boxes. Their text may hold file names, so it is never read as markup."""

import traceback
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from ...core.errors import LidwatchError
from ...core.wording import counted

NAMES_SHOWN = 6


def ask_to_replace(parent: QWidget, paths: Sequence[Path], replace: Callable[[], None]) -> None:
    names = [path.name for path in paths[:NAMES_SHOWN]]
    if more := len(paths) - len(names):
        names.append(f"and {more} more")
    question = f"Replace {counted(len(paths), 'file')} in {paths[0].parent}?"
    ask(parent, "Replace files?", "\n".join([question, "", *names]), "Replace", replace)


def ask(parent: QWidget, title: str, question: str, verb: str, do: Callable[[], object]) -> None:
    """A question whose safe answer, Cancel, is the default."""
    box = _box(parent, title, question)
    button = box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole)
    button.clicked.connect(lambda: do())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()


def show_fault(error: BaseException) -> None:
    """The last resort for an exception that nothing else explained."""
    # A fault in drawing comes back with every repaint; one box is enough.
    if any(w.objectName() == "fault" and w.isVisible() for w in QApplication.topLevelWidgets()):
        return
    windows = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    box = _box(next(iter(windows), None), "Lidwatch", str(error))
    box.setObjectName("fault")
    if not isinstance(error, LidwatchError):
        box.setText(
            f"Lidwatch met a fault of its own: {str(error) or type(error).__name__}\n\n"
            "The corrections that you have made are on disk. The details help to mend the fault."
        )
        box.setDetailedText("".join(traceback.format_exception(error)))
    box.open()


def _box(parent: QWidget | None, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setIcon(QMessageBox.Icon.Warning)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box
