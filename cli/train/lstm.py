"""`lidwatch train lstm`"""

from .temporal import temporal_command

command = temporal_command("lstm", full=False)
