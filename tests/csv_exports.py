"""The three main tables, each as a writer like those of the other formats."""

from functools import partial

from lidwatch.core.exchange.exporting.columns import EVENTS, FRAMES, WINDOWS
from lidwatch.core.exchange.exporting.tables import write_csv

write_frames = partial(write_csv, FRAMES)
write_events = partial(write_csv, EVENTS)
write_windows = partial(write_csv, WINDOWS)
