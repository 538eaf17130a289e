"""`lidwatch evaluate tcn`"""

from ..train.temporal import make_temporal_command

command = make_temporal_command("tcn", full=True)
