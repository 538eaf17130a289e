from .options import ForestOptions

__all__ = ["ForestOptions"]
