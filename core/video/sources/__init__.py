"""Recordings that are more than one video file: folders of frames, HDF5 and joined drives."""
