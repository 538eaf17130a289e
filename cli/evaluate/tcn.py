"""`lidwatch evaluate tcn`: search the temporal convolutional network's grid of settings."""

from ..train.temporal import make_temporal_command

command = make_temporal_command("tcn", full=True)
