"""`lidwatch evaluate tcn`"""

from ..train.temporal import temporal_command

command = temporal_command("tcn", full=True)
