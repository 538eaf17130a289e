"""Prepare frames and signals for display: eye close-ups, zoom, tone and per-pixel plot data.

Nothing here affects an analysis.
"""
