"""Clips, stills and pictures of the plots, from the window."""
