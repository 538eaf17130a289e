from .controller import QueueController
from .filters import FilterBar
from .table import WARNING_COLOUR, format_length, get_confidence_colour, get_item_colour

__all__ = [
    "WARNING_COLOUR",
    "FilterBar",
    "QueueController",
    "format_length",
    "get_confidence_colour",
    "get_item_colour",
]
