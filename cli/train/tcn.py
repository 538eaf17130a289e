"""`lidwatch train tcn`"""

from .temporal import temporal_command

command = temporal_command("tcn", full=False)
