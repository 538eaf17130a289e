"""Plain text as ReportLab's markup, with a font for every character."""

import unicodedata
from contextlib import suppress
from functools import cache
from io import BytesIO
from itertools import count, groupby
from pathlib import Path
from xml.sax.saxutils import escape

from matplotlib import font_manager, get_data_path
from reportlab.pdfbase.pdfmetrics import getFont, registerFont
from reportlab.pdfbase.ttfonts import TTFont

from .outlines import has_postscript_outlines, with_truetype_outlines

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
_NUMBERS = count()

for _name in REGULAR, BOLD:
    registerFont(TTFont(_name, Path(get_data_path(), "fonts", "ttf", f"{_name}.ttf")))


class Typesetter:
    """It remembers what it could not set as typed, for the report to say."""

    def __init__(self) -> None:
        self._missing = self._unshaped = False

    def markup(self, text: str, font: str) -> str:
        text = unicodedata.normalize("NFC", "\n".join(text.splitlines())).expandtabs(4)
        self._unshaped |= any(map(_needs_shaping, text))
        parts = []
        for source, characters in groupby(text, lambda character: _source(character, font)):
            run = "".join(characters)
            if source is None:
                self._missing = True
                parts += [f"[U+{ord(character):04X}]" for character in run]
            elif source == font:
                parts.append(escape(run))
            else:
                name = source if source == REGULAR else _embedded(source, run)
                parts.append(f'<font name="{name}">{escape(run)}</font>')
        kept = "".join(parts).replace("\n ", "\n&nbsp;").replace("  ", " &nbsp;")
        return kept.replace("\n", "<br/>")

    @property
    def caveat(self) -> str:
        missing = "Characters that no font on this computer could set are given as [U+code]. "
        unshaped = "Right-to-left and joined scripts are set letter by letter, from the left. "
        said = missing * self._missing + unshaped * self._unshaped
        return said and f"{said}The HTML form of this report shows such text as it was typed."


def _needs_shaping(character: str) -> bool:
    indic = "\u0900" <= character <= "\u0dff"
    return indic or unicodedata.bidirectional(character) in ("R", "AL")


@cache
def _source(character: str, preferred: str) -> str | None:
    """The name of a shipped font that has the character, or else the path of a system font."""
    if character == "\n":
        return preferred
    if unicodedata.category(character) in ("Cc", "Cs"):
        return None
    for name in preferred, REGULAR:
        if _has(name, character):
            return name
    for path, characters in _system_fonts():
        if ord(character) in characters:
            name = _embedded(path, character)
            if name and _has(name, character):
                return path
    return None


def _has(name: str, character: str) -> bool:
    font = getFont(name)
    return isinstance(font, TTFont) and bool(font.face.charToGlyph.get(ord(character)))


@cache
def _system_fonts() -> list[tuple[str, frozenset[int]]]:
    """The fullest first, so that a sentence tends to stay in one font."""
    fonts = []
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):
            font = font_manager.get_font(path)
            # A last-resort font claims every character, and draws a box for it.
            if "lastresort" not in font.family_name.lower().replace(" ", ""):
                fonts.append((path, frozenset(font.get_charmap())))
    return sorted(fonts, key=lambda font: ("bold" in font[0].lower(), -len(font[1])))


def _embedded(path: str, text: str) -> str | None:
    """The name to set the text in. None if the font is damaged or forbids embedding."""
    with suppress(Exception):  # A damaged font fails in whichever way its parser happens to.
        return _registered(path, frozenset(text) if has_postscript_outlines(path) else None)
    return None


@cache
def _registered(path: str, converted: frozenset[str] | None) -> str:
    name = f"Fallback{next(_NUMBERS)}"
    file = BytesIO(with_truetype_outlines(path, converted, name)) if converted else path
    registerFont(TTFont(name, file))
    return name
