"""How the video and the eyes are shown."""

from .action import Menu

MENU: Menu = []
