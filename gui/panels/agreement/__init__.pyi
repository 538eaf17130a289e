from .second_reviewer import SecondReviewer

__all__ = ["SecondReviewer"]
