"""Importing ratings and labels."""
