"""Read eye signals that another tool measured: OpenFace output and tables of eyelids.

They take the place of `face` as the source of a review's signals. Start at `reading`.
"""
