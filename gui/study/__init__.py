"""A study in the window: its drives, their analyses, one queue for all, and its exports."""
