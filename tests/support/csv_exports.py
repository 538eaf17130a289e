"""The three main tables, each as a writer like those of the other formats."""

from functools import partial

from lidwatch.core.exchange.exporting.csv_tables import write_csv
from lidwatch.core.exchange.exporting.tables import EVENTS, FRAMES, WINDOWS

write_frames = partial(write_csv, FRAMES)
write_events = partial(write_csv, EVENTS)
write_windows = partial(write_csv, WINDOWS)
