from .options import CLASSIFIERS, SELECTIONS, ImpairmentOptions

__all__ = ["CLASSIFIERS", "SELECTIONS", "ImpairmentOptions"]
