"""`lidwatch evaluate lstm`: search the LSTM's grid of settings."""

from ..train.temporal import make_temporal_command

command = make_temporal_command("lstm", full=True)
