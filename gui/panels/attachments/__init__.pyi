from .controller import AttachmentController

__all__ = ["AttachmentController"]
