"""`lidwatch evaluate impairment`: try every impairment classifier with every selection method."""

from ..train.impairment import make_impairment_command

command = make_impairment_command(
    True, "Try 14 classifiers with 5 selections on reaction tests. Run it again to resume."
)
