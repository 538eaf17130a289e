from .options import WINDOWS_S

__all__ = ["WINDOWS_S"]
