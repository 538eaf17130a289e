"""The report on one drive, and pictures of its plots."""
