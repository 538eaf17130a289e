"""Export images of the driver: video clips, stills, and the plots as a PNG.

- `event_filter`: choose the events that become clips.
- `cutting`: plan and write clips, with a CSV index.
- `stills`: write one frame, or the plots.
- `rendering` and `burn_in`: mask the face, and add a band of data under each frame.
- `file_names`: name the files so that masked and unmasked ones never share a name.
"""
