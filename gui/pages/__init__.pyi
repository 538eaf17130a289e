from .recent import load_recent
from .start import StartPage
from .workspace import Workspace

__all__ = ["StartPage", "Workspace", "load_recent"]
