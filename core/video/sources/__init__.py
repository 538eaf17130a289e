"""The kinds of recording. `opening.read_recording` opens any of them, chosen by `kinds`.

- `video_file`, `index_cache`: one video file, and the cached index of a long one.
- `folder`, `timestamps`: a folder of images, and its table of times.
- `hdf5`, `metadata`: images in an HDF5 file, and the JSON file beside it.
- `stills`: what folders and HDF5 files share.
- `drive_file`, `placement`, `joined`: the list of a drive's parts, their gaps and overlaps, and
  the recording that they make.
- `camera_names`, `probe`: what a file's name and its header say, without reading it through.
- `blank`: a placeholder for signals that came without video.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
