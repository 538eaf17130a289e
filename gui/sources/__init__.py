"""Asking what a recording's files do not say: its frame rate, parts, trim and clock time."""
