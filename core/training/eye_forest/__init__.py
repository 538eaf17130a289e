"""Fitting and studying the eye-state forest."""
