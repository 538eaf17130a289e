from .controller import TagController
from .dialog import TagsDialog

__all__ = ["TagController", "TagsDialog"]
