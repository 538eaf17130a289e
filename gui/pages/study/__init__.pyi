from .session import StudySession

__all__ = ["StudySession"]
