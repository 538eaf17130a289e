from .controller import QueueController
from .table import WARNING_COLOUR, get_confidence_colour, get_kind_colour
from .verdicts import Rejection

__all__ = [
    "WARNING_COLOUR",
    "QueueController",
    "Rejection",
    "get_confidence_colour",
    "get_kind_colour",
]
