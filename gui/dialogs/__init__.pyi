from .clips import BaseClipsDialog, ClipChoices, describe_other_files, mention_left_out
from .exporting import ExportDialog, ExportWriter, MessageCallback, list_paths, write_in_turn
from .models import show_models
from .recording import JoinDialog, ask_for_ids, ask_for_rate
from .review_dialogs import ReviewDialogs
from .signal_table import SignalTableOpener, choose_table
from .unsaved_work import UnsavedWork, confirm_discard, find_unsaved_work

__all__ = [
    "BaseClipsDialog",
    "ClipChoices",
    "ExportDialog",
    "ExportWriter",
    "JoinDialog",
    "MessageCallback",
    "ReviewDialogs",
    "SignalTableOpener",
    "UnsavedWork",
    "ask_for_ids",
    "ask_for_rate",
    "choose_table",
    "confirm_discard",
    "describe_other_files",
    "find_unsaved_work",
    "list_paths",
    "mention_left_out",
    "show_models",
    "write_in_turn",
]
