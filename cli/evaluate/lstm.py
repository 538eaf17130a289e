"""`lidwatch evaluate lstm`"""

from ..train.temporal import temporal_command

command = temporal_command("lstm", full=True)
