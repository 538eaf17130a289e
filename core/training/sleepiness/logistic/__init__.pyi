from .options import LogisticOptions

__all__ = ["LogisticOptions"]
