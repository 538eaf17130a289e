"""Analyse many recordings at once, on local cores or on a cluster.

- `discovery`: finding the recordings under a folder.
- `request`: the options of a batch, and the outcome for each recording.
- `remaining`: skipping finished recordings, and sizing the rest.
- `runner`: `analyse_all`, behind `lidwatch analyze`.
- `failures`: recording failures for the study page to show.
- `backlog`: the window's queue of background analyses.
"""
