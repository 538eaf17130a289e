"""Retrain the default eye classifier from the frames that reviewers corrected or confirmed.

`retrain` is the entry point. It reads each review's `labelled_frames`, calls `fit`, and returns
the new classifier with a `comparison` of its errors before and after.
"""
