"""Export clips, a still of one frame, or an image of the plots."""

import math
from collections.abc import Callable, Sized
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QGridLayout,
    QHBoxLayout,
    QRadioButton,
    QWidget,
)

from ...core.events import EventStatus
from ...core.exchange import PlannedExport, build_provenance
from ...core.exchange.clips import (
    LEAD_S,
    NOT_REJECTED,
    Clip,
    ClipPlan,
    EventFilter,
    RenderOptions,
    describe_left_out,
    find_unmasked_files,
    make_clips,
    plan_clips,
    plan_still,
    require_video,
    write_clips,
    write_plots,
    write_still,
)
from ...core.eyes import EventKind
from ...core.signals import Interval
from ...core.utils import Job, format_count
from ..session import Session, Viewport
from ..widgets import format_frames, make_label
from .exporting import ExportDialog, FileExporter

MAX_SECONDS = 600
BOXES_ACROSS, INDENT = 3, 22


@dataclass(frozen=True)
class ClipChoices:
    """The choices of the last export, which the next dialog starts from."""

    folder: Path
    leads_s: tuple[float, float] = LEAD_S, LEAD_S
    burned: bool = False
    masked: bool = False
    reel: bool = False


class PlotsDialog(ExportDialog):
    """Asks where to save an image of the plots."""

    def __init__(
        self, session: Session, interval: Interval, previous: ClipChoices, parent: QWidget
    ) -> None:
        super().__init__("Export an image of the plots", session, previous.folder, parent)
        self.form.addRow(
            "Plots of", make_label(f"What the timeline shows: {format_frames(interval)}")
        )


class ImageExportDialog(ExportDialog):
    """An export dialog with the options to burn in values and to mask the face."""

    def _add_render_options(self, previous: ClipChoices) -> None:
        self.burned = QCheckBox("Burn in the time, eye state and EAR trace under the image")
        self.masked = QCheckBox("Mask all but the eyes (black if no face is found)")
        self.burned.setChecked(previous.burned)
        self.masked.setChecked(previous.masked)
        self.form.addRow("Image", self.burned)
        self.form.addRow(" ", self.masked)


class StillDialog(ImageExportDialog):
    """Asks how to render one frame, and where to save it."""

    def __init__(
        self, session: Session, frame: int, previous: ClipChoices, parent: QWidget
    ) -> None:
        super().__init__(f"Export a still of frame {frame}", session, previous.folder, parent)
        self._add_render_options(previous)


class BaseClipsDialog(ImageExportDialog):
    """The event filter and clip options, shared by the dialogs of a drive and a study."""

    @property
    def event_filter(self) -> EventFilter:
        kinds = [kind for kind, box in self.kinds.items() if box.isChecked()]
        statuses = [status for status, box in self.statuses.items() if box.isChecked()]
        return EventFilter(kinds, statuses, self.shortest.value(), self.longest.value() or math.inf)

    def _add_clip_options(self, previous: ClipChoices, reel: str) -> None:
        self.lead_in, self.lead_out = map(_make_seconds_box, previous.leads_s)
        self.form.addRow("Lead-in", self.lead_in)
        self.form.addRow("Lead-out", self.lead_out)
        self._add_render_options(previous)
        self.reel = QCheckBox(reel)
        self.reel.setChecked(previous.reel)
        self.form.addRow("Files", self.reel)

    def _make_filter_panel(self, indent: int = INDENT) -> QWidget:
        self.kinds = {kind: QCheckBox(kind.label) for kind in EventKind}
        self.statuses = {status: QCheckBox(status.value) for status in EventStatus}
        self.shortest, self.longest = _make_seconds_box(0), _make_seconds_box(0)
        self.longest.setSpecialValueText("any")
        self._filter_panel = QWidget()
        grid = QGridLayout(self._filter_panel)
        grid.setContentsMargins(indent, 0, 0, 4)
        for title, boxes in ("Kind", self.kinds), ("Status", self.statuses):
            top = grid.rowCount() if grid.count() else 0
            grid.addWidget(make_label(title), top, 0)
            for index, (value, box) in enumerate(boxes.items()):
                box.setChecked(value in (EventKind.MICROSLEEP, *NOT_REJECTED))
                box.toggled.connect(self._recount)
                row, column = divmod(index, BOXES_ACROSS)
                grid.addWidget(box, top + row, column + 1)
        durations = QHBoxLayout()
        for part in (self.shortest, make_label("to"), self.longest):
            durations.addWidget(part)
        durations.addStretch()
        for field in (self.shortest, self.longest):
            field.setDecimals(2)
            field.valueChanged.connect(self._recount)
        last = grid.rowCount()
        grid.addWidget(make_label("Duration"), last, 0)
        grid.addLayout(durations, last, 1, 1, BOXES_ACROSS)
        return self._filter_panel

    def _recount(self) -> None:
        self._check()


class ClipsDialog(BaseClipsDialog):
    """Asks which clips of the open review to export."""

    def __init__(self, session: Session, previous: ClipChoices, parent: QWidget) -> None:
        super().__init__("Export clips", session, previous.folder, parent)
        self._events, interval = session.review.state.events, session.range
        selected = make_clips(session.selected_events)
        self.matching = QRadioButton()
        self.selected = QRadioButton(f"The events selected in the list ({len(selected)})")
        self.range = QRadioButton(
            f"The range ({format_frames(interval) if interval else 'none is marked'})"
        )
        self._fixed = {
            self.selected: selected,
            self.range: [Clip(*interval, "range")] if interval else [],
        }
        self.form.addRow("Clips of", self.matching)
        self.form.addRow(" ", self._make_filter_panel())
        for choice, clips in self._fixed.items():
            self.form.addRow(" ", choice)
            choice.setEnabled(bool(clips))

        self._add_clip_options(previous, "Join the clips into one reel")

        offered = {self.matching: self._find_matches(), **self._fixed}
        if any(event.status is EventStatus.REJECTED for event in session.selected_events):
            offered[self.selected] = []  # Rejected events are never the default choice.
        next((choice for choice in offered if offered[choice]), self.matching).setChecked(True)
        for choice in offered:
            choice.toggled.connect(self._recount)
        self._recount()

    @property
    def clips(self) -> list[Clip]:
        fixed = (clips for choice, clips in self._fixed.items() if choice.isChecked())
        return next(fixed, None) or self._find_matches()

    @property
    def possible_left_out(self) -> int:
        """How many possible microsleeps the filter leaves out, if the filter is in use."""
        return self.event_filter.count_left_out(self._events) if self.matching.isChecked() else 0

    def has_selection(self) -> bool:
        return bool(self.clips)

    def _find_matches(self) -> list[Clip]:
        return make_clips(self.event_filter.select(self._events))

    def _recount(self) -> None:
        text = f"Every event that matches ({len(self._find_matches())})"
        left_out = self.event_filter.count_left_out(self._events)
        self.matching.setText(text + mention_left_out(left_out))
        self._filter_panel.setEnabled(self.matching.isChecked())
        self._check()


def _make_seconds_box(value: float) -> QDoubleSpinBox:
    field = QDoubleSpinBox(suffix=" s", decimals=1, singleStep=0.5, maximum=MAX_SECONDS)
    field.setValue(value)
    field.setMaximumWidth(100)
    return field


class ImageExporter:
    """Opens these dialogs for one review, and writes the files in the background.

    It keeps the last choices, so that a mask stays on from one export to the next.
    """

    def __init__(
        self, session: Session, viewport: Viewport, exporter: FileExporter, parent: QWidget
    ) -> None:
        self._session, self._review, self._viewport = session, session.review, viewport
        self._exporter, self._parent = exporter, parent
        self._previous = ClipChoices(exporter.default_folder)

    def export_clips(self) -> None:
        if self._try(lambda: require_video(self._review.state)):
            dialog = ClipsDialog(self._session, self._previous, self._parent)
            dialog.ask(lambda: self._try(lambda: self._write_clips(dialog)))

    def export_still(self) -> None:
        if self._try(lambda: require_video(self._review.state)):
            self._session.player.pause()
            frame = self._session.player.target
            dialog = StillDialog(self._session, frame, self._previous, self._parent)
            dialog.ask(lambda: self._try(lambda: self._write_still(dialog, frame)))

    def export_plots(self) -> None:
        """Export an image of the interval that the timeline shows."""
        view, times = self._viewport, self._session.times
        first, last = times.frame_at(view.start_s), times.frame_at(view.end_s)
        dialog = PlotsDialog(self._session, (first, last), self._previous, self._parent)
        dialog.ask(lambda: self._write_plots(dialog.folder, first, last))

    def _write_plots(self, folder: Path, first: int, last: int) -> None:
        self._previous = replace(self._previous, folder=folder)
        path = folder / f"{self._exporter.stem}-plots-{first}-{last}.png"
        job = write_plots(self._review.state, first, last, path)
        self._exporter.write("the plots", [PlannedExport([path], job)])

    def _write_clips(self, dialog: ClipsDialog) -> None:
        leads_s, reel = (dialog.lead_in.value(), dialog.lead_out.value()), dialog.reel.isChecked()
        self._previous = replace(self._previous, leads_s=leads_s, reel=reel)
        options, folder = self._read_render_options(dialog), dialog.folder
        plan = plan_clips(self._session.recording, dialog.clips, folder, *leads_s, options, reel)
        what = format_count(len(plan.cuts), "masked clip" if options.masked else "clip")
        left_out = mention_left_out(dialog.possible_left_out)
        self._exporter.write(
            f"a reel of {what}" if reel else what,
            [PlannedExport(plan.paths, _write_with_provenance(plan, options))],
            lambda: describe_other_files(folder, options.masked, plan.find_leftovers()) + left_out,
        )

    def _write_still(self, dialog: StillDialog, frame: int) -> None:
        options = self._read_render_options(dialog)
        folder, recording = dialog.folder, self._session.recording
        path = plan_still(recording, frame, folder, options)
        self._exporter.write(
            "a masked still" if options.masked else "a still",
            [PlannedExport([path], write_still(recording, frame, folder, options))],
            lambda: describe_other_files(folder, options.masked),
        )

    def _read_render_options(self, dialog: ImageExportDialog) -> RenderOptions:
        burned, masked = dialog.burned.isChecked(), dialog.masked.isChecked()
        self._previous = replace(self._previous, folder=dialog.folder, burned=burned, masked=masked)
        return RenderOptions(self._review.state, burned, masked)

    def _try(self, step: Callable[[], None]) -> bool:
        return self._session.try_change(step, "Nothing was exported.")


def _write_with_provenance(plan: ClipPlan, options: RenderOptions) -> Job[None]:
    yield from write_clips(plan, build_provenance(options.review))


def mention_left_out(count: int) -> str:
    """Mention the possible microsleeps that get no clip, if there are any, to end a sentence."""
    return f"; {describe_left_out(count)}" if count else ""


def describe_other_files(folder: Path, masked: bool, leftovers: Sized = ()) -> str:
    """Describe the unmasked files and older clips in `folder`, to end a sentence."""
    unmasked = find_unmasked_files(folder) if masked else ()
    kinds = (unmasked, "unmasked file"), (leftovers, "earlier clip")
    others = " and ".join(format_count(len(files), noun) for files, noun in kinds if len(files))
    return f", which also holds {others}" if others else ""
