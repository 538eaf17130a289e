"""Index one video file with FFmpeg and decode any frame of it exactly, even if it is damaged.

- `container`: opening a file safely.
- `packets`: listing the packets, and decoding from any of them.
- `truncation`, `lost_packets`: detecting a missing end, and losses in the middle.
- `index`: mapping packets to frames and timestamps.
- `decoder`: seeking to a frame by its number.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
