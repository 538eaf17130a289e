"""Offer to group a study's dash-cam files into drives, and join those that the user approves."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from ...core.study import DriveGroup, Grouping, JoinedGroups, find_camera_files, join_groups
from ...core.utils import format_count
from ..dialogs import GroupingDialog
from ..widgets import read_preference, write_preference

if TYPE_CHECKING:
    from ..pages.study import StudySession

DECLINED_KEY, MAX_DECLINED = "kept_apart", 50
"""The study folders whose files the user chose to keep apart."""


def offer_grouping(parent: QWidget, session: "StudySession", asked: bool = False) -> None:
    """Look for parts of drives in the background, and show what is found for approval.

    Unless the user `asked`, it is silent if there are none, or if they were declined before.
    """
    folder = str(session.study.folder)
    declined = [str(each) for each in read_preference(DECLINED_KEY, [])]
    if session.blind or (folder in declined and not asked):
        return

    def decline() -> None:
        write_preference(DECLINED_KEY, list(dict.fromkeys([folder, *declined]))[:MAX_DECLINED])

    def show(grouping: Grouping) -> None:
        if not grouping.split():
            if asked:
                session.message.emit("No files here have names and times that follow each other")
        elif session.page.isVisible():
            dialog = GroupingDialog(parent, grouping, partial(_join, session))
            dialog.rejected.connect(decline)
            dialog.open()

    task = session.tasks.start(
        "Looking for parts", find_camera_files(session.study.folder, session.backlog.fps)
    )
    task.succeeded.connect(show)


def _join(session: "StudySession", groups: list[DriveGroup]) -> None:
    def report(joined: JoinedGroups) -> None:
        session.message.emit(f"Joined the files into {format_count(len(joined.drives), 'drive')}")
        session.page.show_failures("Not joined", joined.problems)

    session.backlog.remove(file.path for group in groups for file in group.files)
    task = session.tasks.start(
        "Joining", join_groups(groups, session.study.out, session.backlog.fps)
    )
    task.ended.connect(session.refresh)
    task.succeeded.connect(report)
