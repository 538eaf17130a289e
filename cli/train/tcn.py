"""`lidwatch train tcn`: fit a temporal convolutional network to rated drives."""

from .temporal import make_temporal_command

command = make_temporal_command("tcn", full=False)
