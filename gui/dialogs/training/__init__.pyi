from .dialog import TrainingDialog

__all__ = ["TrainingDialog"]
