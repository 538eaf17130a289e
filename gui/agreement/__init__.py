"""The second reviewer in the window."""
