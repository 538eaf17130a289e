from .document import (
    COLOURS,
    Block,
    Chart,
    Document,
    Heading,
    Paragraph,
    ReportTable,
    escape_mathtext,
    figure_to_png,
    new_figure,
)
from .findings import compute_full_window_perclos
from .rendering import render_document, render_markdown, write_document

__all__ = [
    "COLOURS",
    "Block",
    "Chart",
    "Document",
    "Heading",
    "Paragraph",
    "ReportTable",
    "compute_full_window_perclos",
    "escape_mathtext",
    "figure_to_png",
    "new_figure",
    "render_document",
    "render_markdown",
    "write_document",
]
