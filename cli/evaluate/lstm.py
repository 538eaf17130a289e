"""`lidwatch evaluate lstm`"""

from ..train.temporal import make_temporal_command

command = make_temporal_command("lstm", full=True)
