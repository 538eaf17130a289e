"""Analyse a recording or open its review, and read it as arrays, tables, pictures and clips."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from datetime import datetime
from operator import index
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..core import review as reviews
from ..core.attachments import AttachmentKind, CameraView
from ..core.events import EventStatus
from ..core.exchange import build_provenance, open_masked
from ..core.exchange.clips import (
    LEAD_S,
    NOT_REJECTED,
    Clip,
    ClipStyle,
    EventFilter,
    require_video,
    write_clips,
)
from ..core.exchange.exporting import FORMATS, TABLES
from ..core.review import Review as EditableReview
from ..core.review import ReviewState, load_camera
from ..core.review.agreement import (
    MicrosleepComparison,
    RatingMatrix,
    load_ratings_by_rater,
    tabulate_verdicts,
)
from ..core.review.storage import FootageMonitor, find_review, tidy_name
from ..core.signals import MEASURED_SIGNALS
from ..core.study import ClipOptions, RecordingOptions, analyse_file
from ..core.utils import LidwatchError, Progress, finish
from ..core.utils.executors import count_cores
from ..core.video import Recording
from .arguments import AnyPath, look_up, parse_kinds, refuse_existing
from .editing import Editor

Table = dict[str, NDArray[Any]]
Picture = NDArray[np.uint8]


class Review:
    """A review as it was when it was opened, or last edited here. Every array is a copy."""

    def __init__(self, state: ReviewState) -> None:
        self._opened = state
        self._editing: EditableReview | None = None
        self._recording: Recording | None = None

    @property
    def _state(self) -> ReviewState:
        return self._editing.state if self._editing else self._opened

    def __repr__(self) -> str:
        review = self._state
        return f"<Review of {review.name}: frames {len(review.times)}, events {len(review.events)}>"

    @property
    def folder(self) -> Path:
        """The review folder."""
        return self._state.folder

    @property
    def driver_id(self) -> str:
        """The driver's id, or an empty string if none has been set."""
        return self._state.driver_id

    @property
    def clock_start(self) -> datetime | None:
        """The date and time of frame 0, if it is known."""
        return self._state.clock_start

    @property
    def clock_confirmed(self) -> bool:
        """Whether a reviewer has confirmed `clock_start`. A file's own may be hours off."""
        return self._state.clock_confirmed

    @property
    def conclusion(self) -> str:
        """The analyst's conclusion, or an empty string."""
        return conclusion.text if (conclusion := self._state.conclusion) else ""

    @property
    def microsleeps(self) -> int | None:
        """How many are not rejected. None if too little of the drive was seen to say "none"."""
        state = self._state
        count = state.microsleep_counts.microsleeps
        return count if count or state.has_enough_usable_time else None

    @property
    def usable_share(self) -> float:
        """The share of the drive, from 0 to 1, in which the eye state is known."""
        return self._state.usable_share

    @property
    def tags(self) -> list[str]:
        """The names of the tags that can be marked. As events, their kind is "tag:NAME"."""
        return [tag.name for tag in self._state.tags]

    @property
    def attachments(self) -> dict[str, str]:
        """The kind of each attachment, by name: "camera", "signals" or "warnings"."""
        return {each.name: each.kind.value for each in self._state.attachments.items}

    @property
    def notices(self) -> list[str]:
        """Warnings to read before trusting the results, such as an unfinished analysis."""
        return self._state.notices

    @property
    def needs_measuring_again(self) -> bool:
        """Whether an earlier Lidwatch made the results. `analyse` can renew them."""
        return self._state.upgrade is not None

    @property
    def origin(self) -> dict[str, Any]:
        """The provenance: the recording, models and definitions behind the results."""
        return deepcopy(build_provenance(self._state))

    @property
    def time_s(self) -> NDArray[np.float64]:
        """When each frame begins, in seconds from the first."""
        return self._state.times.starts.copy()

    @property
    def ear(self) -> NDArray[np.float32]:
        """The eye aspect ratio of each frame; NaN where no eye is visible."""
        return self._state.signals.ear.copy()

    @property
    def states(self) -> NDArray[np.int8]:
        """The `EyeState` of each frame, with the reviewer's corrections."""
        return self._state.states.copy()

    def signals(self) -> dict[str, NDArray[np.float32]]:
        """Return the measured signals by name, each with a row for each frame."""
        return {spec.name: self._state.signals[spec.name].copy() for spec in MEASURED_SIGNALS}

    def attached_signals(self, time_s: Iterable[float] | None = None) -> Table:
        """Return each attached signal at these times, or at each frame. NaN is no sample there."""
        times_s = self._state.times.starts if time_s is None else np.fromiter(time_s, float)
        return {each.name: each.values_at(times_s) for each in self._state.attachments.channels}

    def warnings(self) -> Table | None:
        """Return the `start_s`, `end_s` and `type` of the warnings, or None with no warning log."""
        attachments = self._state.attachments
        names, warnings = ("start_s", "end_s", "type"), attachments.all_warnings
        columns = {name: getattr(warnings, name).copy() for name in names}
        return columns if attachments.has_warnings else None

    def agreement(self) -> dict[str, Any]:
        """Return the agreement with the blind raters and the second reviewer. NaN is no figure."""
        state = self._state
        matrix = RatingMatrix.from_ratings(state, load_ratings_by_rater(state))
        verdicts = tabulate_verdicts(MicrosleepComparison.load(state).list_closures(state))
        first, last = np.array(matrix.periods, np.intp).reshape(-1, 2).T
        return {
            "microsleeps_judged": verdicts.total,
            "microsleeps_alike": verdicts.observed_agreement,
            "microsleeps_kappa": verdicts.kappa,
            "ors_kappa": matrix.mean_kappa,
            "ors_concordance": {name: each.value for name, each in matrix.concordances().items()},
            "ors_by_rater": dict(zip(matrix.raters, matrix.values.T, strict=True)),
            "ors_periods": {"start_frame": first, "end_frame": last, "settled": matrix.settled},
        }

    def table(self, name: str) -> Table:
        """Return the unrounded columns of frames, events, windows, notes, ratings or history."""
        table = look_up(TABLES, name, "table")
        columns = table.get_columns(self._state, table.get_rows(self._state))
        return {title: column.values.copy() for title, column in columns.items()}

    # Pictures

    def frame_at(self, time_s: float) -> int:
        """Return the number of the frame that is on screen at a time."""
        times = self._state.times
        if not 0 <= time_s <= times.duration:
            raise self._error(f"{time_s} s is not from 0 to {times.duration:g} s")
        return times.frame_at(time_s)

    def frame(self, number: int, camera: str | None = None) -> Picture | None:
        """Return one frame's picture, as `frames` does."""
        (picture,) = self.frames([number], camera)
        return picture

    def frames(self, numbers: Iterable[int], camera: str | None = None) -> Iterator[Picture | None]:
        """Yield these frames' pictures, upright, as RGB of shape (height, width, 3).

        With the name of an attached `camera`, they are its pictures at those frames' times, and
        None where it was not recording. Rising numbers are the quickest.
        """
        if camera is None:
            with self._open_recording().reader() as reader:
                yield from (reader.frame(self._check_frame(each)).copy() for each in numbers)
            return
        state = self._state
        cameras = {each.name: each for each in state.attachments.of_kind(AttachmentKind.CAMERA)}
        attached = look_up(cameras, camera, "camera")
        with CameraView.of(attached, finish(load_camera(state, attached))).reader() as reader:
            for number in numbers:
                yield reader.image_at(state.times.starts.item(self._check_frame(number)))

    # Writing files

    def export(
        self,
        format: str,
        path: AnyPath,
        *,
        overwrite: bool = False,
        mask: bool = False,
        key: AnyPath | None = None,
    ) -> Path:
        """Write one export to `path`, and return the path.

        `format` is a table's name, for CSV, or another option of `lidwatch export`. With `mask` it
        names nobody, and the pseudonyms' `key` is kept beside the review unless it is given.
        """
        path = Path(path).expanduser()
        chosen = look_up(FORMATS, format, "format")
        planned = chosen.plan(self._prepare_export(path.parent, mask, key), path)
        refuse_existing(planned.paths, overwrite)
        finish(planned.job)
        return path

    def clips(
        self,
        folder: AnyPath,
        kinds: Iterable[str] | str = "microsleep",
        *,
        statuses: Iterable[str] | str = NOT_REJECTED,
        min_length_s: float = 0,
        max_length_s: float = math.inf,
        ranges: Iterable[tuple[int, int]] | None = None,
        lead_in_s: float = LEAD_S,
        lead_out_s: float = LEAD_S,
        burn_in: bool = False,
        show_driver_id: bool = False,
        cameras: bool = False,
        blur_others: bool = False,
        mask: bool = False,
        key: AnyPath | None = None,
        reel: bool = False,
        overwrite: bool = False,
        progress: Callable[[Progress], object] = lambda _: None,
    ) -> list[Path]:
        """Cut clips and their index as `lidwatch export --clips` does. Return the clips' paths.

        They are of the events of these `kinds`, or else of `ranges` of frames if those are given.
        """
        folder = Path(folder).expanduser()
        known = {each.value: each for each in EventStatus}
        named = [statuses] if isinstance(statuses, str) else statuses
        event_filter = EventFilter(
            parse_kinds(kinds, self._state),
            [look_up(known, each, "status") for each in named],
            min_length_s,
            max_length_s,
        )
        style = ClipStyle(
            burned=burn_in,
            masked=mask,
            blurred=blur_others,
            with_driver_id=show_driver_id,
            with_cameras=cameras,
        )
        chosen = None if ranges is None else [Clip(index(a), index(b), "range") for a, b in ranges]
        recording, state = self._open_recording(), self._prepare_export(folder, mask, key)
        options = ClipOptions(event_filter, (lead_in_s, lead_out_s), style, reel)
        plan = options.plan(state, recording, folder, chosen)
        refuse_existing(plan.paths, overwrite)
        finish(write_clips(plan, build_provenance(state)), progress)
        return plan.clip_paths

    # Editing

    @contextmanager
    def edit(self, reviewer: str | None = None) -> Iterator[Editor]:
        """Lock the review and yield its `Editor`. This object then shows each edit.

        Edits are logged under `reviewer`, or else under the name that `lidwatch reviewer` shows.
        """
        with EditableReview.open(self.folder) as review:
            review.require_editable()
            review.reviewer = tidy_name(str(reviewer or "")) or review.reviewer
            self._editing = review
            try:
                yield Editor(review)
            finally:
                self._opened, self._editing, self._recording = review.state, None, None

    def _open_recording(self) -> Recording:
        require_video(self._state)
        self._recording = self._recording or self._state.open_recording()
        FootageMonitor(self._recording).check()
        return self._recording

    def _prepare_export(self, folder: Path, mask: bool, key: AnyPath | None) -> ReviewState:
        if key and not mask:
            raise self._error("a key is for pseudonyms, so pass mask=True too")
        key = Path(key).expanduser() if key else None
        return open_masked(self._state, [folder], key) if mask else self._state

    def _check_frame(self, number: int) -> int:
        if not 0 <= index(number) < len(self._state.times):
            raise self._error(
                f"there is no frame {number}; the last is {len(self._state.times) - 1}"
            )
        return index(number)

    def _error(self, cause: str) -> LidwatchError:
        return LidwatchError(f"{self._state.name}: {cause}")


def open_review(path: AnyPath) -> Review:
    """Read a review folder, or the review beside a recording. It may be open in a window."""
    with EditableReview.open(find_review(Path(path).expanduser()), read_only=True) as review:
        return Review(review.state)


def analyse(
    path: AnyPath,
    out: AnyPath | None = None,
    *,
    classifier: str | None = None,
    driver_id: str | None = None,
    predictors: Sequence[str] | str = (),
    measure_again: bool = False,
    stream: int | None = None,
    rotate: Literal[0, 90, 180, 270, "auto"] | None = None,
    fps: float | None = None,
    video: AnyPath | None = None,
    mapping: str | None = None,
    jobs: int | None = None,
    progress: Callable[[Progress], object] = lambda _: None,
) -> Review:
    """Analyse a recording as `lidwatch analyze` does, and return its review.

    Finished work is kept, unfinished work resumes, and corrections are never changed.
    With `measure_again`, results that an earlier Lidwatch made are renewed. `stream` is the
    video stream that shows the driver, from 1, and `rotate` turns the picture clockwise.
    `fps` is for a file that states no rate. A table of signals takes its `video`, and the
    `mapping` of its columns as `--mapping` does. It uses `jobs` cores, or else all of them.
    """
    if rotate not in (None, 0, 90, 180, 270, "auto") or (stream is not None and stream < 1):
        raise LidwatchError(
            f'{path}: rotate is 0, 90, 180, 270 or "auto", and stream counts from 1'
        )
    if fps is not None and not 0 < fps < math.inf:
        raise LidwatchError(f"{path}: fps must be a number above 0")
    if jobs is not None and jobs < 1:
        raise LidwatchError(f"{path}: jobs must be 1 or more")
    folder = None if out is None else Path(out).expanduser()
    keys = (predictors,) if isinstance(predictors, str) else tuple(predictors)
    options = RecordingOptions(
        driver_id=None if driver_id is None else str(driver_id),
        predictors=keys,
        stream=None if stream is None else stream - 1,
        rotation=rotate,
        fps=None if fps is None else float(fps),
        video=None if video is None else Path(video).expanduser(),
        mapping=mapping,
    )
    source, workers = Path(path).expanduser(), jobs or count_cores()
    job = analyse_file(source, folder, classifier, None, options, workers, measure_again)
    return open_review(finish(job, progress).folder)


def define_tag(folder: AnyPath, name: str, key: str | None = None, colour: str = "") -> None:
    """Define a tag for every review in a study's folder, or change its key or colour."""
    reviews.define_tag(Path(folder).expanduser(), name, key, colour)
