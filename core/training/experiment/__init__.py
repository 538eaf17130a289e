"""The frame that every experiment on a user's own drives shares.

`base` has the options, the result and the output folder; `drives` finds the reviews and their
drivers; `confidence` compares a model with its baseline; and `output` writes the report and stores
the model. The experiments themselves are listed in `training.registry`.
"""
