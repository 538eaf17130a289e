from .comparison import ReviewerComparison
from .summary import format_agreement, format_coverage, format_headline, format_matrix

__all__ = [
    "ReviewerComparison",
    "format_agreement",
    "format_coverage",
    "format_headline",
    "format_matrix",
]
