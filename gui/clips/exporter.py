"""Asks which pictures to export, and hands the work to the background."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from ...core.clips.clips import plan_clips, write_clips
from ...core.clips.look import Look, require_video, unmasked_in
from ...core.clips.stills import still_path, write_plots, write_still
from ...core.exchange.exporting.origin import origin_of
from ...core.jobs import Job
from ...core.wording import counted
from .dialogs import ClipsDialog, PictureDialog, PlotsDialog, StillDialog, Wishes

if TYPE_CHECKING:
    from ..workspace import Workspace


class PictureExporter(QObject):
    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self._workspace, self._session = workspace, workspace.session
        self._review, self._stem = workspace.review, Path(workspace.review.name).stem
        # Beside the review folder, which is a place known to be writable.
        self._wishes = Wishes(self._review.folder.resolve().with_name(f"{self._stem}-export"))

    @classmethod
    def of(cls, workspace: "Workspace") -> "PictureExporter":
        """One for each open review, so that a mask stays on from one export to the next."""
        return workspace.findChild(cls) or cls(workspace)

    def clips(self) -> None:
        if self._tried(lambda: require_video(self._review)):
            dialog = ClipsDialog(self._session, self._wishes, self._workspace)
            dialog.accepted.connect(lambda: self._tried(lambda: self._export_clips(dialog)))
            dialog.open()

    def still(self) -> None:
        if self._tried(lambda: require_video(self._review)):
            self._session.player.pause()
            frame = self._session.player.target
            dialog = StillDialog(self._session, frame, self._wishes, self._workspace)
            dialog.accepted.connect(lambda: self._tried(lambda: self._export_still(dialog, frame)))
            dialog.open()

    def plots(self) -> None:
        """Of the stretch that the timeline shows."""
        view, times = self._workspace.viewport, self._session.times
        first, last = times.frame_at(view.start_s), times.frame_at(view.end_s)
        dialog = PlotsDialog(self._session, (first, last), self._wishes, self._workspace)
        dialog.accepted.connect(lambda: self._export_plots(dialog.folder, first, last))
        dialog.open()

    def _export_plots(self, folder: Path, first: int, last: int) -> None:
        self._wishes = replace(self._wishes, folder=folder)
        review, path = self._review.snapshot(), folder / f"{self._stem}-plots-{first}-{last}.png"

        def write() -> Job[str]:
            yield from write_plots(review, first, last, path)
            return ""

        self._workspace.exporter.write("the plots", [path], write)

    def _export_clips(self, dialog: ClipsDialog) -> None:
        leads_s, reel = (dialog.lead_in.value(), dialog.lead_out.value()), dialog.reel.isChecked()
        self._wishes = replace(self._wishes, leads_s=leads_s, reel=reel)
        look, folder = self._take_look(dialog), dialog.folder
        plan = plan_clips(self._session.recording, dialog.clips, folder, *leads_s, look, reel)

        def write() -> Job[str]:
            yield from write_clips(plan, origin_of(look.review))
            return _company(folder, look, len(plan.leftovers()))

        what = "a reel of " * reel + counted(len(plan.cuts), "masked " * look.masked + "clip")
        self._workspace.exporter.write(what, plan.paths, write)

    def _export_still(self, dialog: StillDialog, frame: int) -> None:
        look, folder, recording = self._take_look(dialog), dialog.folder, self._session.recording

        def write() -> Job[str]:
            yield from write_still(recording, frame, folder, look)
            return _company(folder, look)

        what = "a masked still" if look.masked else "a still"
        self._workspace.exporter.write(what, [still_path(recording, frame, folder, look)], write)

    def _take_look(self, dialog: PictureDialog) -> Look:
        burned, masked = dialog.burned.isChecked(), dialog.masked.isChecked()
        self._wishes = replace(self._wishes, folder=dialog.folder, burned=burned, masked=masked)
        return Look(self._review.snapshot(), burned, masked)

    def _tried(self, step: Callable[[], None]) -> bool:
        return self._session.attempt(step, "Nothing was exported.")


def _company(folder: Path, look: Look, earlier: int = 0) -> str:
    return company(len(unmasked_in(folder)) if look.masked else 0, earlier)


def company(unmasked: int, earlier: int) -> str:
    """What else is in the folder, as the end of a sentence."""
    counts = (unmasked, "unmasked file"), (earlier, "earlier clip")
    others = " and ".join(counted(count, noun) for count, noun in counts if count)
    return others and f", which also holds {others}"
