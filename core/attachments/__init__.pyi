from .alignment import Mark, NoCommonTimeError, Placement, align_by_marks, find_marked_time
from .at_events import describe_event, distance_closed_m, event_columns
from .attachments import Attachments, covers_drive, describe_alignment
from .cameras import CameraReader, Cameras, CameraView, parse_tile
from .channels import Channel
from .loading import digest, load_signals, load_warnings, place_camera
from .matching import Certainty, Proposal
from .proposals import propose_for_camera, propose_for_signals
from .records import (
    MAX_CAMERAS,
    MAX_SPEED_KMH,
    MAX_TOLERANCE_S,
    ZONE_STEP_S,
    AlignedBy,
    Alignment,
    Attachment,
    AttachmentChange,
    AttachmentKind,
    AttachmentList,
    AttachmentRules,
    ReadOptions,
)
from .store import copy_store, discarding_copies_on_error
from .units import KMH_PER_UNIT
from .warnings import WarningMatch, WarningOutcome, Warnings, WarningScore, match_warnings

__all__ = [
    "KMH_PER_UNIT",
    "MAX_CAMERAS",
    "MAX_SPEED_KMH",
    "MAX_TOLERANCE_S",
    "ZONE_STEP_S",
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
    "Certainty",
    "Channel",
    "Mark",
    "NoCommonTimeError",
    "Placement",
    "Proposal",
    "ReadOptions",
    "WarningMatch",
    "WarningOutcome",
    "WarningScore",
    "Warnings",
    "align_by_marks",
    "copy_store",
    "covers_drive",
    "describe_alignment",
    "describe_event",
    "digest",
    "discarding_copies_on_error",
    "distance_closed_m",
    "event_columns",
    "find_marked_time",
    "load_signals",
    "load_warnings",
    "match_warnings",
    "parse_tile",
    "place_camera",
    "propose_for_camera",
    "propose_for_signals",
]
