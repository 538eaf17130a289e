"""Train a model of sleepiness or impairment on a team's own drivers, from the window.

`dialog` puts together the list of `drives` and the `form` of options. `runner` runs the core's
experiment in another process.
"""
