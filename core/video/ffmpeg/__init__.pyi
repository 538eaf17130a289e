from .container import open_container

__all__ = ["open_container"]
