"""Render a `Document` as HTML, Markdown or PDF, and write it to a file."""

import re
from base64 import b64encode
from importlib.resources import files
from pathlib import Path

from .... import resources
from ...utils import LidwatchError, atomic_write
from .document import (
    COLOURS,
    STRIP_COLUMNS,
    Block,
    Card,
    Chart,
    Document,
    Heading,
    Headlines,
    PageBreak,
    Paragraph,
    ReportTable,
)

SUFFIXES = ".html", ".htm", ".pdf", ".md"
# An underscore inside a word, and a sign that begins no tag or entity, need no backslash.
MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~]|<(?=\S)|&(?=#?\w+;)|(?<!\w)_|_(?![^\W_])")
MARKDOWN_LINE_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>]|[-+](?: |$)|[-=]{2}))")


def write_document(document: Document, path: Path) -> None:
    """Write a document atomically, in the format that the suffix of `path` names."""
    if path.suffix.lower() not in SUFFIXES:
        raise LidwatchError(f"{path}: a report's name must end in .html, .pdf or .md")
    content = render_document(document, path.suffix)
    with atomic_write(path) as draft:
        draft.write_bytes(content)


def render_document(document: Document, suffix: str) -> bytes:
    """Return the contents of a file with one of the `SUFFIXES`."""
    match suffix.lower():
        case ".pdf":
            from .pdf import render_pdf  # Slow to import.

            return render_pdf(document)
        case ".md":
            text = f"{render_markdown(document)}\n"
        case _:
            text = render_html(document)
    return text.encode(errors="backslashreplace")  # A file's name need not be valid Unicode.


def render_html(document: Document) -> str:
    """Render a document as one HTML page that runs no script and fetches nothing."""
    from jinja2 import Environment, StrictUndefined  # Slow to import.

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["data_uri"] = _make_data_uri
    environment.filters["block_type"] = lambda block: type(block).__name__
    template = environment.from_string(files(resources).joinpath("report.html").read_text("utf-8"))
    return template.render(document=document, colours=COLOURS, strip_columns=STRIP_COLUMNS)


def render_markdown(document: Document) -> str:
    """Render a document as Markdown that also reads well in a terminal."""
    parts = [
        document.title and f"# {_escape(document.title)}",
        " · ".join(f"**{_escape(mark)}**" for mark in document.marks),
        _escape(document.subtitle),
        *(part for block in document.blocks for part in _render_block(block)),
        _escape(document.footer),
    ]
    return "\n\n".join(part for part in parts if part)


def _render_block(block: Block) -> list[str]:
    """Return a block's paragraphs of Markdown."""
    match block:
        case PageBreak():
            return []
        case Heading():
            return [f"## {_escape(block.text)}"]
        case Paragraph():
            prefix = "> " if block.style in ("warning", "negative") else ""
            return [prefix + _escape(block.text)]
        case Headlines():
            lines = (f"- **{_escape(item.value)}** {_escape(item.label)}" for item in block.items)
            return ["\n".join(lines)]
        case ReportTable():
            return [block.title and f"**{_escape(block.title)}**", _render_table(block)]
        case Chart():
            caption = _escape(block.description) if block.show_caption else ""
            return [_render_image(block.png, "png", block.description), caption]
        case Card():
            images = (_render_image(jpeg, "jpeg", text) for jpeg, text in block.strip if jpeg)
            return [
                f"### {_escape(block.title)}: {_escape(block.verdict)}",
                _escape(block.facts),
                " ".join(images),
                *(_escape(f"{label}: {text}") for label, text in block.remarks),
                f"Clip: {_render_link(*block.clip)}" if block.clip else "",
            ]


def _render_table(table: ReportTable) -> str:
    rows = [[_escape_inline(name) for name in table.header], ["---"] * len(table.header)]
    for number, (cells, targets) in enumerate(zip(table.cells, table.targets, strict=True)):
        row = list(map(_render_link, cells, targets))
        rows.append([cell and f"**{cell}**" for cell in row] if number in table.bold_rows else row)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _render_link(text: str, target: str) -> str:
    return f"[{_escape_inline(text)}]({target})" if target else _escape_inline(text)


def _render_image(data: bytes, subtype: str, description: str) -> str:
    return f"![{_escape(description)}]({_make_data_uri(data, subtype)})"


def _escape(text: str) -> str:
    """Turn plain text into one line of Markdown that shows just that text."""
    return MARKDOWN_LINE_START.sub(r"\1\\", _escape_inline(text))


def _escape_inline(text: str) -> str:
    """Escape text for a table's cell, where it cannot start a list or a heading."""
    return "<br>".join(MARKDOWN_SYNTAX.sub(r"\\\g<0>", text.strip()).splitlines())


def _make_data_uri(data: bytes, subtype: str) -> str:
    return f"data:image/{subtype};base64,{b64encode(data).decode()}"
