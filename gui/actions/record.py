"""Ratings, notes, definitions and history."""

from .action import Menu

MENU: Menu = []
