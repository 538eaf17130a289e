from .clips import BaseClipsDialog, describe_other_files, mention_left_out
from .exported import show_exported
from .exporting import (
    ClipChoices,
    ExportDialog,
    ExportWriter,
    MessageCallback,
    list_paths,
    write_in_turn,
)
from .joining import GroupingDialog, JoinDialog
from .models import show_models
from .recording import ask_for_ids, ask_for_new_rate, ask_for_rate, ask_for_stream
from .review_dialogs import ReviewDialogs
from .signal_table import SignalTableOpener, choose_table
from .unsaved_work import UnsavedWork, confirm_discard, find_unsaved_work

__all__ = [
    "BaseClipsDialog",
    "ClipChoices",
    "ExportDialog",
    "ExportWriter",
    "GroupingDialog",
    "JoinDialog",
    "MessageCallback",
    "ReviewDialogs",
    "SignalTableOpener",
    "UnsavedWork",
    "ask_for_ids",
    "ask_for_new_rate",
    "ask_for_rate",
    "ask_for_stream",
    "choose_table",
    "confirm_discard",
    "describe_other_files",
    "find_unsaved_work",
    "list_paths",
    "mention_left_out",
    "show_exported",
    "show_models",
    "write_in_turn",
]
