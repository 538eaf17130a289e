"""Export clips, a still of one frame, or an image of the plots."""

import math
from collections.abc import Sequence, Sized
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QGridLayout,
    QHBoxLayout,
    QRadioButton,
    QWidget,
)

from ...core.attachments import AttachmentKind
from ...core.events import EventStatus
from ...core.exchange import PlannedExport, plan_still, write_plots, write_still
from ...core.exchange.clips import (
    NOT_REJECTED,
    Clip,
    ClipStyle,
    EventFilter,
    RenderOptions,
    describe_left_out,
    find_unmasked_files,
    list_style_caveats,
    make_clips,
    plan_clips,
    require_video,
)
from ...core.eyes import EventKind
from ...core.review import ReviewState
from ...core.signals import Interval
from ...core.utils import format_count
from ..session import Session, Viewport
from ..widgets import format_frames, make_label
from .exporting import ClipChoices, ExportDialog, FileExporter, export_clip_plan, get_stem

MAX_SECONDS = 600
BOXES_ACROSS, INDENT = 3, 22


class PlotsDialog(ExportDialog):
    """Asks where to save an image of the plots."""

    def __init__(
        self, session: Session, interval: Interval, previous: ClipChoices, parent: QWidget
    ) -> None:
        super().__init__("Export an image of the plots", session, previous.folder, parent)
        self.form.addRow(
            "Plots of", make_label(f"What the timeline shows: {format_frames(interval)}")
        )
        self.masked = self.add_mask_option(
            previous.style.masked, "Mask: name the file by pseudonym"
        )


class ImageExportDialog(ExportDialog):
    """An export dialog with the options of a `ClipStyle`."""

    @property
    def style_chosen(self) -> ClipStyle:
        boxes = self.burned, self.masked, self.blurred, self.with_driver_id, self.with_cameras
        return ClipStyle(*(box.isChecked() and box.isEnabled() for box in boxes))

    def _add_render_options(self, previous: ClipChoices, review: ReviewState | None = None) -> None:
        """Add the rows. `review` is None for a study, whose drives differ."""
        style, self._review = previous.style, review
        self.burned = QCheckBox("Burn in the time, eye state, closure's length and EAR")
        self.with_driver_id = QCheckBox("Burn in the driver id too")
        self.with_cameras = QCheckBox("Place the other cameras beside the driver")
        self.blurred = QCheckBox("Blur everyone and everything but the driver's face")
        self._caveats = make_label("", "dim", wrap=True)
        for title, box, checked in (
            ("Picture", self.burned, style.has_band),
            (" ", self.with_driver_id, style.with_driver_id),
            (" ", self.with_cameras, style.with_cameras),
        ):
            box.setChecked(checked)
            self.form.addRow(title, box)
        self.form.addRow(" ", self._caveats)
        self.masked = self.add_mask_option(
            style.masked, "Mask: only the driver's eyes, and pseudonyms in place of names"
        )
        self.blurred.setChecked(style.blurred)
        self.form.addRow(" ", self.blurred)
        for box in self.burned, self.masked:
            box.toggled.connect(self._follow_style)
        self._follow_style()

    def _follow_style(self) -> None:
        review, masked = self._review, self.masked.isChecked()
        has_id = not review or bool(review.driver_id)
        has_cameras = not review or bool(review.attachments.of_kind(AttachmentKind.CAMERA))
        self.with_driver_id.setEnabled(self.burned.isChecked() and has_id)
        self.with_driver_id.setToolTip("" if has_id else "This drive has no driver id")
        self.with_cameras.setEnabled(has_cameras and not masked)
        self.form.setRowVisible(self.with_cameras, has_cameras)
        self.blurred.setEnabled(not masked)
        caveats = list_style_caveats(review, self.style_chosen) if review else []
        self._caveats.setText(" ".join(caveats))
        self.form.setRowVisible(self._caveats, bool(caveats))


class StillDialog(ImageExportDialog):
    """Asks how to render one frame, and where to save it."""

    def __init__(
        self, session: Session, frame: int, previous: ClipChoices, parent: QWidget
    ) -> None:
        super().__init__(f"Export a still of frame {frame}", session, previous.folder, parent)
        self._add_render_options(previous, session.review.state)


class BaseClipsDialog(ImageExportDialog):
    """The event filter and clip options, shared by the dialogs of a drive and a study."""

    @property
    def event_filter(self) -> EventFilter:
        kinds = [kind for kind, box in self.kinds.items() if box.isChecked()]
        statuses = [status for status, box in self.statuses.items() if box.isChecked()]
        return EventFilter(kinds, statuses, self.shortest.value(), self.longest.value() or math.inf)

    @property
    def choices(self) -> ClipChoices:
        leads_s = self.lead_in.value(), self.lead_out.value()
        return ClipChoices(self.folder, leads_s, self.style_chosen, self.reel.isChecked())

    def _add_clip_options(
        self, previous: ClipChoices, reel: str, review: ReviewState | None = None
    ) -> None:
        self.lead_in, self.lead_out = map(_make_seconds_box, previous.leads_s)
        leads = QHBoxLayout()
        leads.setSpacing(8)
        for part in self.lead_in, make_label("before, and"), self.lead_out, make_label("after"):
            leads.addWidget(part)
        leads.addStretch()
        self.form.addRow("Include", leads)
        self._add_render_options(previous, review)
        self.reel = QCheckBox(reel)
        self.reel.setChecked(previous.reel)
        self.form.addRow("Files", self.reel)

    def _make_filter_panel(self, indent: int = INDENT, tags: Sequence[EventKind] = ()) -> QWidget:
        self.kinds = {
            kind: QCheckBox(kind.label.replace("&", "&&")) for kind in (*EventKind, *tags)
        }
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
        self.form.addRow(" ", self._make_filter_panel(tags=session.review.state.tag_kinds))
        for choice, clips in self._fixed.items():
            self.form.addRow(" ", choice)
            choice.setEnabled(bool(clips))

        self._add_clip_options(previous, "Join the clips into one reel", session.review.state)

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
    """Opens these dialogs for one review, and writes the files in the background."""

    def __init__(
        self, session: Session, viewport: Viewport, exporter: FileExporter, parent: QWidget
    ) -> None:
        self._session, self._review, self._viewport = session, session.review, viewport
        self._exporter, self._parent, self._try = exporter, parent, exporter.attempt

    def export_clips(self) -> None:
        if self._try(lambda: require_video(self._review.state)):
            dialog = ClipsDialog(self._session, self._exporter.previous, self._parent)
            dialog.ask(lambda: self._try(lambda: self._write_clips(dialog)))

    def export_still(self) -> None:
        if self._try(lambda: require_video(self._review.state)):
            self._session.player.pause()
            frame = self._session.player.target
            dialog = StillDialog(self._session, frame, self._exporter.previous, self._parent)
            dialog.ask(lambda: self._try(lambda: self._write_still(dialog, frame)))

    def export_plots(self) -> None:
        """Export an image of the interval that the timeline shows."""
        view, times = self._viewport, self._session.times
        first, last = times.frame_at(view.start_s), times.frame_at(view.end_s)
        dialog = PlotsDialog(self._session, (first, last), self._exporter.previous, self._parent)
        dialog.ask(lambda: self._try(lambda: self._write_plots(dialog, first, last)))

    def _write_plots(self, dialog: PlotsDialog, first: int, last: int) -> None:
        style = replace(self._exporter.previous.style, masked=dialog.masked.isChecked())
        review = self._choose(dialog.folder, style).review
        path = dialog.folder / f"{get_stem(review)}-plots-{first}-{last}.png"
        export = PlannedExport([path], write_plots(review, first, last, path))
        self._exporter.write("the plots", review, [export], dialog.folder)

    def _write_clips(self, dialog: ClipsDialog) -> None:
        choices = self._exporter.previous = dialog.choices
        folder, masked, reel = choices.folder, choices.style.masked, choices.reel
        options, recording = self._choose(folder, choices.style), self._session.recording
        plan = plan_clips(recording, dialog.clips, folder, *choices.leads_s, options, reel)
        what = format_count(len(plan.cuts), "masked clip" if masked else "clip")
        left_out = mention_left_out(dialog.possible_left_out)
        self._exporter.write(
            f"a reel of {what}" if reel else what,
            options.review,
            [export_clip_plan(plan, options.review)],
            folder,
            lambda: describe_other_files(folder, masked, plan.find_leftovers()) + left_out,
        )

    def _write_still(self, dialog: StillDialog, frame: int) -> None:
        folder, recording = dialog.folder, self._session.recording
        options = self._choose(folder, dialog.style_chosen)
        path = plan_still(recording, frame, folder, options)
        self._exporter.write(
            "a masked still" if options.style.masked else "a still",
            options.review,
            [PlannedExport([path], write_still(recording, frame, folder, options))],
            folder,
            lambda: describe_other_files(folder, options.style.masked),
        )

    def _choose(self, folder: Path, style: ClipStyle) -> RenderOptions:
        """Remember a folder and a style for the next export, and return what renders this one."""
        self._exporter.previous = replace(self._exporter.previous, folder=folder, style=style)
        return RenderOptions(self._exporter.get_review(folder), style)


def mention_left_out(count: int) -> str:
    """Mention the possible microsleeps that get no clip, if there are any, to end a sentence."""
    return f"; {describe_left_out(count)}" if count else ""


def describe_other_files(folder: Path, masked: bool, leftovers: Sized = ()) -> str:
    """Describe the unmasked files and older clips in `folder`, to end a sentence."""
    unmasked = find_unmasked_files(folder) if masked else ()
    kinds = (unmasked, "unmasked file"), (leftovers, "earlier clip")
    others = " and ".join(format_count(len(files), noun) for files, noun in kinds if len(files))
    return f", which also holds {others}" if others else ""
