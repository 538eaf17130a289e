from .drowsy_drive import make_demo

__all__ = ["make_demo"]
