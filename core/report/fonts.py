"""Plain text as ReportLab's markup, with a font for every character."""

import unicodedata
from contextlib import suppress
from functools import cache
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape

from matplotlib import font_manager, get_data_path
from reportlab.pdfbase.pdfmetrics import getFont, registerFont
from reportlab.pdfbase.ttfonts import TTFont

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"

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
        for found, characters in groupby(text, lambda character: _font_for(character, font)):
            run = escape("".join(characters))
            if found is None:
                self._missing = True
                parts += [f"[U+{ord(character):04X}]" for character in run]
            else:
                parts.append(run if found == font else f'<font name="{found}">{run}</font>')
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
def _font_for(character: str, preferred: str) -> str | None:
    if character == "\n":
        return preferred
    if unicodedata.category(character) in ("Cc", "Cs"):
        return None
    for name in preferred, REGULAR:
        if _has(getFont(name), character):
            return name
    for path, characters in _system_fonts():
        if ord(character) in characters and (font := _embedded(path)) and _has(font, character):
            return font.fontName
    return None


def _has(font: TTFont, character: str) -> bool:
    return bool(font.face.charToGlyph.get(ord(character)))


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


@cache
def _embedded(path: str) -> TTFont | None:
    """None for a font that is damaged, has no TrueType outlines or forbids embedding."""
    with suppress(Exception):
        font = TTFont(f"system{abs(hash(path))}", path)
        registerFont(font)
        return font
    return None
