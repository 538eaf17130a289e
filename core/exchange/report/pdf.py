"""Render a `Document` as A4 pages with Typst.

Typst finds the computer's fonts, falls back between them, and shapes right-to-left and joined
scripts. The document reaches `resources/report.typ` as JSON, so its text is never read as markup.
"""

import json
import shutil
import unicodedata
from contextlib import suppress
from dataclasses import fields
from importlib.resources import files
from itertools import count
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import typst
from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font

from .... import resources
from ...utils import scratch_folder, wrap_os_error
from .document import COLOURS, STRIP_COLUMNS, TILE_SIZE, Block, Document, Paragraph, ReportTable

BODY_FONTS = "DejaVuSans.ttf", "DejaVuSans-Bold.ttf"
"""They come with Matplotlib, so every computer has them."""
MISSING_CHARACTERS = Paragraph(
    "Characters that no font on this computer has are shown as [U+code]. Install a font for them,"
    " or use the HTML report, which has the text as it was typed.",
    "warning",
)
FIRST_STRONG_ISOLATE, POP_ISOLATE = "\u2068", "\u2069"


def render_pdf(document: Document) -> bytes:
    """Render a document as a PDF, with its fonts embedded."""
    with wrap_os_error(Path(gettempdir()), "write"), scratch_folder() as scratch:
        folder = Path(scratch)
        # Not Matplotlib's whole folder: its last-resort font draws a box for every character.
        for name in BODY_FONTS:
            shutil.copyfile(Path(get_data_path(), "fonts", "ttf", name), folder / name)
        fonts = typst.Fonts(include_embedded_fonts=False, font_paths=[folder])
        data = _TemplateData(folder, fonts).convert_document(document)
        (folder / "document.json").write_text(json.dumps(data), encoding="ascii")
        template = folder / "report.typ"
        template.write_bytes(files(resources).joinpath(template.name).read_bytes())
        return typst.compile(template, format="pdf", font_paths=fonts)


class _TemplateData:
    """Converts a document to JSON for the template, and writes its images into `folder`."""

    def __init__(self, folder: Path, fonts: typst.Fonts) -> None:
        self._image_paths = (folder / f"image{number}" for number in count())
        # A last-resort font, which macOS has, claims every character.
        paths = {font.path for font in fonts.fonts() if font.path and "Resort" not in font.family}
        # Read from the end and only as needed, so most reports read just the body fonts.
        self._unread_fonts = sorted(paths, key=lambda path: Path(path).name in BODY_FONTS)
        self._printable: set[int] = set()
        self._has_missing = False

    def convert_document(self, document: Document) -> dict[str, Any]:
        texts = "title", "full_title", "kind", "subtitle", "marks", "footer"
        data = {name: self._convert(getattr(document, name)) for name in texts}
        blocks = [self._convert_block(block) for block in document.blocks]
        if self._has_missing:
            blocks.insert(0, self._convert_block(MISSING_CHARACTERS))
        layout = {"colours": COLOURS, "strip_columns": STRIP_COLUMNS, "tile_size": TILE_SIZE}
        return {**data, **layout, "blocks": blocks}

    def _convert_block(self, block: Block) -> dict[str, Any]:
        values = {field.name: getattr(block, field.name) for field in fields(block)}
        if isinstance(block, ReportTable):
            values |= {
                "rows": block.cells,
                "targets": block.targets,
                "bold_rows": list(map(int, block.bold_rows)),
            }
        converted = {name: self._convert(value) for name, value in values.items()}
        return {"type": type(block).__name__, **converted}

    def _convert(self, value: Any) -> Any:
        match value:
            case str():
                return "\n".join(map(self._prepare_line, value.splitlines()))
            case bytes():
                path = next(self._image_paths)
                path.write_bytes(value)
                return path.name
            case int() | None:
                return value
            case _:
                return [self._convert(item) for item in value]

    def _prepare_line(self, line: str) -> str:
        """Name the characters that cannot be printed, and let the line take its own direction."""
        line = unicodedata.normalize("NFC", line).expandtabs(4)
        if missing := {ord(c): f"[U+{ord(c):04X}]" for c in set(line) if not self._can_print(c)}:
            self._has_missing = True
            line = line.translate(missing)
        if any(unicodedata.bidirectional(character) in ("R", "AL") for character in line):
            return f"{FIRST_STRONG_ISOLATE}{line}{POP_ISOLATE}"
        return line

    def _can_print(self, character: str) -> bool:
        """Whether any font has the character. Typst would draw an empty box, with no warning."""
        if unicodedata.category(character) in ("Cc", "Cs"):
            return False
        while ord(character) not in self._printable and self._unread_fonts:
            with suppress(OSError, RuntimeError):
                self._printable.update(FT2Font(self._unread_fonts.pop()).get_charmap())
        return ord(character) in self._printable
