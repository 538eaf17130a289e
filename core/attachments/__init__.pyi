from .attachments import Attachments, covers_drive, describe_alignment, event_columns
from .cameras import CameraReader, Cameras, CameraView
from .channels import Channel
from .records import (
    MAX_CAMERAS,
    AlignedBy,
    Alignment,
    Attachment,
    AttachmentChange,
    AttachmentKind,
    AttachmentList,
    AttachmentRules,
    ReadOptions,
)
from .warnings import WarningMatch, WarningOutcome, Warnings, WarningScore, match_warnings

__all__ = [
    "MAX_CAMERAS",
    "AlignedBy",
    "Alignment",
    "Attachment",
    "AttachmentChange",
    "AttachmentKind",
    "AttachmentList",
    "AttachmentRules",
    "Attachments",
    "CameraReader",
    "CameraView",
    "Cameras",
    "Channel",
    "ReadOptions",
    "WarningMatch",
    "WarningOutcome",
    "WarningScore",
    "Warnings",
    "covers_drive",
    "describe_alignment",
    "event_columns",
    "match_warnings",
]
