from .blank import BlankRecording
from .folder import DIGITS, FrameFolder, NoFrameRateError, is_frame_file, natural_key
from .hdf5 import IMAGES_DATASET
from .index_cache import cache_index
from .joined import JoinedDrive, read_drive, write_drive
from .kinds import DRIVE_SUFFIX, is_drive, is_folder, is_hdf5, is_several_files
from .metadata import metadata_path, read_metadata
from .opening import read_recording
from .stills import FPS_RANGE, combine_fingerprint, parse_frame_rate, read_image
from .video_file import VideoFile, fingerprint_file, load_video

__all__ = [
    "DIGITS",
    "DRIVE_SUFFIX",
    "FPS_RANGE",
    "IMAGES_DATASET",
    "BlankRecording",
    "FrameFolder",
    "JoinedDrive",
    "NoFrameRateError",
    "VideoFile",
    "cache_index",
    "combine_fingerprint",
    "fingerprint_file",
    "is_drive",
    "is_folder",
    "is_frame_file",
    "is_hdf5",
    "is_several_files",
    "load_video",
    "metadata_path",
    "natural_key",
    "parse_frame_rate",
    "read_drive",
    "read_image",
    "read_metadata",
    "read_recording",
    "write_drive",
]
