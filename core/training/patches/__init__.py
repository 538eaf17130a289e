"""Fitting and comparing the patch classifiers of Liu, Tan and Chen."""
