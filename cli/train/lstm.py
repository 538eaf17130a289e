"""`lidwatch train lstm`: fit an LSTM to rated drives."""

from .temporal import make_temporal_command

command = make_temporal_command("lstm", full=False)
