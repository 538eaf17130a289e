"""Fitting and scoring the models."""
