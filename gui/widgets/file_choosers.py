"""Open file and folder choosers that call back with the choice and never block the event loop."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

RECORDINGS = "*.mp4 *.mov *.mkv *.avi *.webm *.m4v *.mpg *.ts *.mts *.wmv *.h5 *.hdf5 *.drive"
VIDEO_FILTER = f"Recordings ({RECORDINGS});;All files (*)"
OPENING_FILTER = f"Recordings and signals ({RECORDINGS} *.csv *.tsv *.xlsx);;All files (*)"

PathCallback = Callable[[Path], object]


def choose_recording(parent: QWidget, chosen: PathCallback) -> None:
    """Ask for a recording or a table of signals."""
    choose_file(parent, "Open a recording", OPENING_FILTER, chosen)


def choose_file(parent: QWidget, title: str, kinds: str, chosen: PathCallback) -> None:
    """Ask for one existing file. `kinds` is a Qt name filter, such as "Tables (*.csv)"."""
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _open(dialog, chosen)


def choose_files(
    parent: QWidget, title: str, kinds: str, chosen: Callable[[list[Path]], object]
) -> None:
    """Ask for one or more existing files."""
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.filesSelected.connect(lambda names: chosen([Path(name) for name in names]))
    dialog.open()


def choose_new_file(
    parent: QWidget, title: str, name: str, kinds: str, chosen: PathCallback
) -> None:
    """Ask where to save a file. The chooser itself asks before one is replaced."""
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    _open(dialog, chosen)


def choose_folder(parent: QWidget, title: str, chosen: PathCallback) -> None:
    """Ask for an existing folder."""
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    _open(dialog, chosen)


def _open(dialog: QFileDialog, chosen: PathCallback) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: chosen(Path(name)))
    dialog.open()
