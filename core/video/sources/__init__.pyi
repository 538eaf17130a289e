from .blank import BlankRecording
from .camera_names import CameraName, is_camera_subfolder, parse_camera_name
from .drive_file import check_drive_name, read_drive, read_drive_file, write_drive
from .folder import DIGITS, FrameFolder, is_frame_file, natural_key
from .hdf5 import IMAGES_DATASET
from .index_cache import cache_index
from .joined import JoinedDrive, PlacedPart, check_joinable, restore_reviewed_times
from .kinds import DRIVE_SUFFIX, is_drive, is_folder, is_hdf5, is_several_files
from .metadata import common_driver_id, metadata_path, read_metadata
from .opening import join_recordings, order_parts, read_recording
from .placement import place_beside, place_parts
from .probe import probe_video
from .stills import FPS_RANGE, NoFrameRateError, combine_fingerprint, parse_frame_rate, read_image
from .video_file import BARE_SUFFIXES, VideoFile, doubt_assumed_rate, fingerprint_file, load_video

__all__ = [
    "BARE_SUFFIXES",
    "DIGITS",
    "DRIVE_SUFFIX",
    "FPS_RANGE",
    "IMAGES_DATASET",
    "BlankRecording",
    "CameraName",
    "FrameFolder",
    "JoinedDrive",
    "NoFrameRateError",
    "PlacedPart",
    "VideoFile",
    "cache_index",
    "check_drive_name",
    "check_joinable",
    "combine_fingerprint",
    "common_driver_id",
    "doubt_assumed_rate",
    "fingerprint_file",
    "is_camera_subfolder",
    "is_drive",
    "is_folder",
    "is_frame_file",
    "is_hdf5",
    "is_several_files",
    "join_recordings",
    "load_video",
    "metadata_path",
    "natural_key",
    "order_parts",
    "parse_camera_name",
    "parse_frame_rate",
    "place_beside",
    "place_parts",
    "probe_video",
    "read_drive",
    "read_drive_file",
    "read_image",
    "read_metadata",
    "read_recording",
    "restore_reviewed_times",
    "write_drive",
]
