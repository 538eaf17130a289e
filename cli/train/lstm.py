"""`lidwatch train lstm`"""

from .temporal import make_temporal_command

command = make_temporal_command("lstm", full=False)
