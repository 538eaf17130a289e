"""Asks which pictures to export, and hands the work to the background."""

from collections.abc import Callable, Sized
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from ...core.clips.clips import ClipPlan, plan_clips, write_clips
from ...core.clips.look import Look, require_video, unmasked_in
from ...core.clips.stills import still_path, write_plots, write_still
from ...core.exchange.exporting.origin import origin_of
from ...core.exchange.exporting.planned import Planned
from ...core.jobs import Job
from ...core.wording import counted
from .dialogs import ClipsDialog, PictureDialog, PlotsDialog, PreviousChoices, StillDialog

if TYPE_CHECKING:
    from ..workspace import Workspace


class PictureExporter(QObject):
    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self._workspace, self._session = workspace, workspace.session
        self._review, self._exporter = workspace.review, workspace.exporter
        self._previous = PreviousChoices(self._exporter.first_folder)

    @classmethod
    def of(cls, workspace: "Workspace") -> "PictureExporter":
        """One for each open review, so that a mask stays on from one export to the next."""
        return workspace.findChild(cls) or cls(workspace)

    def clips(self) -> None:
        if self._tried(lambda: require_video(self._review)):
            dialog = ClipsDialog(self._session, self._previous, self._workspace)
            dialog.ask(lambda: self._tried(lambda: self._export_clips(dialog)))

    def still(self) -> None:
        if self._tried(lambda: require_video(self._review)):
            self._session.player.pause()
            frame = self._session.player.target
            dialog = StillDialog(self._session, frame, self._previous, self._workspace)
            dialog.ask(lambda: self._tried(lambda: self._export_still(dialog, frame)))

    def plots(self) -> None:
        """Of the stretch that the timeline shows."""
        view, times = self._workspace.viewport, self._session.times
        first, last = times.frame_at(view.start_s), times.frame_at(view.end_s)
        dialog = PlotsDialog(self._session, (first, last), self._previous, self._workspace)
        dialog.ask(lambda: self._export_plots(dialog.folder, first, last))

    def _export_plots(self, folder: Path, first: int, last: int) -> None:
        self._previous = replace(self._previous, folder=folder)
        path = folder / f"{self._exporter.stem}-plots-{first}-{last}.png"
        job = write_plots(self._review.snapshot(), first, last, path)
        self._exporter.write("the plots", [Planned([path], job)])

    def _export_clips(self, dialog: ClipsDialog) -> None:
        leads_s, reel = (dialog.lead_in.value(), dialog.lead_out.value()), dialog.reel.isChecked()
        self._previous = replace(self._previous, leads_s=leads_s, reel=reel)
        look, folder = self._take_look(dialog), dialog.folder
        plan = plan_clips(self._session.recording, dialog.clips, folder, *leads_s, look, reel)
        what = counted(len(plan.cuts), "masked clip" if look.masked else "clip")
        self._exporter.write(
            f"a reel of {what}" if reel else what,
            [Planned(plan.paths, _writing_clips(plan, look))],
            lambda: others_in(folder, look.masked, plan.leftovers()),
        )

    def _export_still(self, dialog: StillDialog, frame: int) -> None:
        look, folder, recording = self._take_look(dialog), dialog.folder, self._session.recording
        path = still_path(recording, frame, folder, look)
        self._exporter.write(
            "a masked still" if look.masked else "a still",
            [Planned([path], write_still(recording, frame, folder, look))],
            lambda: others_in(folder, look.masked),
        )

    def _take_look(self, dialog: PictureDialog) -> Look:
        burned, masked = dialog.burned.isChecked(), dialog.masked.isChecked()
        self._previous = replace(self._previous, folder=dialog.folder, burned=burned, masked=masked)
        return Look(self._review.snapshot(), burned, masked)

    def _tried(self, step: Callable[[], None]) -> bool:
        return self._session.attempt(step, "Nothing was exported.")


def _writing_clips(plan: ClipPlan, look: Look) -> Job[None]:
    yield from write_clips(plan, origin_of(look.review))


def others_in(folder: Path, masked: bool, leftovers: Sized = ()) -> str:
    """What else is in the folder, as the end of a sentence."""
    unmasked = unmasked_in(folder) if masked else ()
    kinds = (unmasked, "unmasked file"), (leftovers, "earlier clip")
    others = " and ".join(counted(len(files), noun) for files, noun in kinds if len(files))
    return f", which also holds {others}" if others else ""
