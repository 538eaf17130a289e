from .launch import run_window

__all__ = ["run_window"]
