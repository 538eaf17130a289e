"""`lidwatch train tcn`"""

from .temporal import make_temporal_command

command = make_temporal_command("tcn", full=False)
