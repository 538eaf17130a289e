"""Converting the open recording to HDF5."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...core.errors import LidwatchError
from ...core.sources.convert import convert, converted_paths
from ..dialogs.choosers import choose_new_file
from ..dialogs.messages import ask_to_replace
from ..session import Session
from ..tasks import Tasks


def ask_to_convert(parent: QWidget, session: Session, tasks: Tasks) -> None:
    recording = session.recording

    def fail(error: LidwatchError) -> None:
        session.failed.emit(f"The recording was not converted. {error}")

    def start(path: Path) -> None:
        task = tasks.start("Converting", convert(recording, path, session.review.snapshot()))
        task.lost_if_stopped = True
        task.succeeded.connect(lambda _: session.told.emit(f"Converted to {path}"))
        task.succeeded.connect(session.succeeded)
        task.failed.connect(fail)

    def chosen(path: Path) -> None:
        try:
            _, listing = converted_paths(recording, path, session.review)
        except LidwatchError as error:
            fail(error)
            return
        # The chooser has asked about the HDF5 file, but knows nothing of the metadata.
        if listing.exists():
            ask_to_replace(parent, [listing], lambda: start(path))
        else:
            start(path)

    suggested = session.review.folder.resolve().with_name(f"{recording.path.stem}.h5")
    choose_new_file(parent, "Convert to HDF5", str(suggested), "HDF5 (*.h5 *.hdf5)", chosen)
