"""ReportLab embeds only TrueType outlines, and many CJK fonts have PostScript ones."""

from collections.abc import Iterable
from functools import cache
from io import BytesIO
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

TOLERANCE = 1.0
"""In the font's units, of which there are usually 1000 to the em."""


def has_postscript_outlines(path: str) -> bool:
    return "CFF " in _opened(path)


def with_truetype_outlines(path: str, characters: Iterable[str], name: str) -> bytes:
    """A font of just these characters, with the original's terms of embedding."""
    font = _opened(path)
    originals, known = font.getGlyphSet(), font.getBestCmap() or {}
    names = {ord(character): known[ord(character)] for character in sorted(characters)}
    glyphs, metrics = {}, {}
    for glyph in ".notdef", *names.values():
        pen = TTGlyphPen(None)
        originals[glyph].draw(Cu2QuPen(pen, TOLERANCE, reverse_direction=True))
        glyphs[glyph], metrics[glyph] = pen.glyph(), font["hmtx"][glyph]
    builder = FontBuilder(font["head"].unitsPerEm)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(names)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader()
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "psName": name})
    builder.setupOS2(fsType=font["OS/2"].fsType)
    builder.setupPost()
    file = BytesIO()
    builder.save(file)
    return file.getvalue()


@cache
def _opened(path: str) -> Any:
    """fontTools gives its tables their fields only as it reads them."""
    return TTFont(path, fontNumber=0)
