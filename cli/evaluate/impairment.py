"""`lidwatch evaluate impairment`"""

from ..train.impairment import impairment_command

command = impairment_command(
    True, "Try 14 classifiers with 5 selections on reaction tests. Run it again to resume."
)
