"""A second reviewer's work in the window: label blind, then compare with the first reviewer.

`second_reviewer` switches into and out of the blind review. `panel` shows the agreement, and
lists the disagreements to settle.
"""
