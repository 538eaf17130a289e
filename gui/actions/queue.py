"""Working through the queue."""

from .action import Menu

MENU: Menu = []
