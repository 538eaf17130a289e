"""A second reviewer."""

from .action import Menu

MENU: Menu = []
