"""The ways into a review, and the questions that may stand in the way."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...core.review.review import Review
from ...core.review.table_review import is_signal_table
from ...core.study.opening import (
    MissingRecordingError,
    OpenedReview,
    ReviewFolderError,
    close_opened,
    generate_demo,
    open_blind,
    open_review,
    open_review_folder,
    open_study_or_drive,
    open_without_recording,
)
from ...core.study.study import Study
from ...core.utils.errors import LidwatchError
from ...core.utils.jobs import Job
from ...core.utils.tables.reader import NoHeaderError
from ...core.video.sources.folder import NoFrameRateError
from ..actions.agreement import blind as labelling_blind
from ..dialogs.recording import ask_for_rate
from ..dialogs.signal_table import offer_mapping
from ..pages.recent import load_recent
from ..widgets.preferences import read_preference, write_preference

if TYPE_CHECKING:
    from .window import MainWindow

PLACES = "places"
"""Where reviews go, by the folders of recordings that cannot take them."""


class Opener:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._page = window.start_page
        self._blind = False

    def open(
        self, path: Path, out: Path | None = None, fps: float | None = None, blind: bool = False
    ) -> None:
        """`blind` is for a study. One that is opened from blind labels is blind unasked."""
        self._blind = blind or labelling_blind(self._window)
        self._window.close_review()
        places = {home: Path(str(place)) for home, place in read_preference(PLACES, {}).items()}
        job = open_review(path, out, places.get(_home(path)), load_recent(), fps)
        spares = [places[home] for home in places if Path(home).is_relative_to(path.absolute())]
        self._start(open_study_or_drive(job, Study(path, out, spares)), path, out, fps)

    def open_blind(self, folder: Path) -> None:
        self._start(open_blind(folder), folder)

    def open_demo(self, folder: Path | None = None) -> None:
        self._window.close_review()
        self._page.show_waiting("Drawing a synthetic driver for the demo…")
        task = self._window.tasks.start("Drawing the demo", generate_demo(folder))
        task.succeeded.connect(self._window.open)
        task.failed.connect(lambda error: self._page.show_choices(str(error)))
        task.cancelled.connect(self._window.close_review)

    def try_editing(self) -> None:
        """Open a read-only review again, at the same frame, if it can now be changed."""
        window, workspace = self._window, self._window.workspace

        def take_over(review: Review) -> None:
            recording, frame = workspace.session.recording, workspace.player.target
            review.relink(recording)
            window.enter(review, recording)
            window.workspace.player.seek(frame)
            window.workspace.session.message.emit("The review can be changed now")

        job = open_without_recording(workspace.review.folder, must_edit=True)
        task = window.tasks.start("Opening", job, Review.close)
        task.succeeded.connect(take_over)
        task.failed.connect(lambda error: workspace.session.message.emit(str(error)))

    def _start(
        self,
        job: Job[OpenedReview | Study],
        path: Path,
        out: Path | None = None,
        fps: float | None = None,
    ) -> None:
        self._page.show_waiting(f"Opening {path.name}…")
        if self._window.has_study:
            job = self._window.study_session.opening(path, job)
        task = self._window.tasks.start("Opening", job, close_opened)
        task.succeeded.connect(lambda opened: self._enter(opened))
        task.failed.connect(lambda error: self._explain(error, path, out, fps))
        task.cancelled.connect(self._window.close_review)

    def _enter(self, opened: OpenedReview | Study) -> None:
        if isinstance(opened, Study):
            self._window.close_review()
            self._window.leave_study(lambda: self._window.enter_study(opened, self._blind))
        else:
            self._window.enter(*opened)

    def _explain(
        self, error: LidwatchError, path: Path, out: Path | None, fps: float | None
    ) -> None:
        if isinstance(error, ReviewFolderError):
            self._page.show_no_place(str(error), lambda out: self._keep_in(out, path, fps))
        elif isinstance(error, NoFrameRateError):
            self._page.show_choices()
            ask_for_rate(self._window, error.folder, lambda fps: self.open(path, out, fps))
        elif isinstance(error, NoHeaderError) and is_signal_table(path):
            self._page.show_choices(str(error))
            offer_mapping(self._window, path, out)
        elif isinstance(error, MissingRecordingError):
            folder = error.folder
            self._page.show_no_recording(
                _why_lost(error),
                lambda found: self._start(open_review_folder(folder, found), folder),
            )
        elif self._window.has_study:
            self._window.close_review()
            self._window.study_session.page.failure.set_message(str(error))
        else:
            self._page.show_choices(str(error))

    def _keep_in(self, out: Path, path: Path, fps: float | None) -> None:
        write_preference(PLACES, {**read_preference(PLACES, {}), _home(path): str(out)})
        self.open(path, out, fps)


def _why_lost(error: MissingRecordingError) -> str:
    cause: BaseException = error
    while cause.__cause__:
        cause = cause.__cause__
    if isinstance(cause, FileNotFoundError) and cause.filename:
        return f"The recording is no longer at {cause.filename}"
    return str(error)


def _home(path: Path) -> str:
    return str(path.absolute().parent)
