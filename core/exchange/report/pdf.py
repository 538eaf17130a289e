"""The report as A4 pages."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

from reportlab import platypus
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, HRFlowable, Image, KeepTogether, Paragraph, Spacer

from .document import (
    COLOURS,
    STRIP_COLUMNS,
    TILE_SIZE,
    Block,
    Card,
    Chart,
    Document,
    Heading,
    Headlines,
    Paragraph,
    ReportTable,
    StripTile,
)
from .fonts import BOLD, REGULAR, Typesetter

MARGIN = 18 * mm
WIDTH = A4[0] - 2 * MARGIN
FRAME_PADDING = 6
GUTTER = 3


def _style(size: float, font: str = REGULAR, colour: str = "ink", **more: Any) -> ParagraphStyle:
    return ParagraphStyle(
        "",
        fontName=font,
        fontSize=size,
        leading=1.4 * size,
        textColor=HexColor(COLOURS[colour]),
        **more,
    )


STYLES = {
    "title": _style(18, BOLD),
    "heading": _style(12, BOLD, "accent", spaceBefore=12, spaceAfter=5),
    "lead": _style(10.5, spaceAfter=7),
    "body": _style(8.8, spaceAfter=4),
    "aside": _style(7.8, colour="dim", spaceAfter=5),
    "warning": _style(
        8.8,
        backColor=COLOURS["warning"],
        borderPadding=5,
        leftIndent=5,
        rightIndent=5,
        spaceBefore=11,
        spaceAfter=9,
    ),
    "headline": _style(16, BOLD),
    "card": _style(9.5, BOLD),
    "verdict": _style(9, BOLD, alignment=2),
    "cell": _style(8.2),
    "column": _style(7.8, BOLD, "dim"),
    "caption": _style(7.2, colour="dim"),
}
FLUSH = [(f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT", "TOP")]


def render(document: Document) -> bytes:
    layout = _Layout()
    story = [layout.text(document.title, "title"), layout.text(document.subtitle, "aside")]
    body = [flowable for block in document.blocks for flowable in layout.of(block)]
    if caveat := layout.typesetter.caveat:
        story.append(layout.text(caveat, "warning"))

    def frame_page(canvas: Canvas, _: object) -> None:
        top, bottom, right = A4[1] - 13 * mm, 11 * mm, A4[0] - MARGIN
        canvas.setFont(BOLD, 8)
        canvas.setFillColor(COLOURS["accent"])
        canvas.drawString(MARGIN, top, "DRIVE REPORT")
        canvas.setFillColor(COLOURS["confirmed"])
        canvas.drawRightString(right, top, " · ".join(document.marks))
        canvas.setFont(REGULAR, 7.2)
        canvas.setFillColor(COLOURS["dim"])
        canvas.drawString(MARGIN, bottom, document.footer)
        canvas.drawRightString(right, bottom, f"Page {canvas.getPageNumber()}")

    file, margin = BytesIO(), MARGIN - FRAME_PADDING
    platypus.SimpleDocTemplate(
        file,
        pagesize=A4,
        leftMargin=margin,
        rightMargin=margin,
        topMargin=14 * mm,
        bottomMargin=14 * mm,
        title=f"Drive report: {document.title}".encode(errors="backslashreplace").decode(),
        author="",
        subject="",
        creator="Lidwatch",
        lang="en",
    ).build([*story, *body], onFirstPage=frame_page, onLaterPages=frame_page)
    return file.getvalue()


class _Layout:
    def __init__(self) -> None:
        self.typesetter = Typesetter()

    def text(self, text: str, style: str, colour: str = "") -> Flowable:
        return Paragraph(self._markup(text, style, colour), STYLES[style])

    def of(self, block: Block) -> list[Flowable]:
        match block:
            case Heading():
                return [platypus.CondPageBreak(62 * mm), self.text(block.text, "heading")]
            case Paragraph():
                return [self.text(block.text, block.style)]
            case Headlines():
                return [self._headlines(block)]
            case Chart():
                width, height = ImageReader(BytesIO(block.png)).getSize()
                return [Image(BytesIO(block.png), WIDTH, WIDTH * height / width)]
            case ReportTable():
                return [self._table(block)]
            case Card():
                return self._card(block)

    def _markup(self, text: str, style: str, colour: str) -> str:
        markup = self.typesetter.markup(text, STYLES[style].fontName)
        return f'<font color="{COLOURS[colour]}">{markup}</font>' if colour else markup

    def _headlines(self, block: Headlines) -> Flowable:
        cells = [
            [self.text(value, "headline", colour), self.text(label, "aside")]
            for value, label, colour in block.items
        ]
        style = [
            ("BACKGROUND", (0, 0), (-1, -1), COLOURS["wash"]),
            ("INNERGRID", (0, 0), (-1, -1), GUTTER, "white"),
            ("LEFTPADDING", (0, 0), (-1, -1), 9),
            ("BOTTOMPADDING", (0, 0), (-1, -1), 7),
        ]
        return platypus.Table([cells], WIDTH / len(cells), style=style, spaceAfter=8)

    def _table(self, block: ReportTable) -> Flowable:
        rows = [[self.text(name, "column") for name in block.header]]
        rows += [[self.text(cell, "cell") for cell in row] for row in block.rows]
        style = [
            ("BACKGROUND", (0, 0), (-1, 0), COLOURS["wash"]),
            ("LINEBELOW", (0, 0), (-1, -1), 0.4, COLOURS["line"]),
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ]
        widths = [WIDTH * share / 100 for share in block.widths]
        return platypus.Table(
            rows, widths, style=style, repeatRows=1, splitInRow=1, spaceBefore=4, spaceAfter=9
        )

    def _card(self, card: Card) -> list[Flowable]:
        head = [self.text(card.title, "card"), self.text(card.verdict, "verdict", card.colour)]
        parts = [
            HRFlowable("100%", 0.5, color=COLOURS["line"], spaceAfter=5),
            platypus.Table([head], [0.65 * WIDTH, 0.35 * WIDTH], style=FLUSH),
            self.text(card.facts, "body"),
            *([self._strip(card.strip)] if card.strip else []),
        ]
        for label, text in card.remarks:
            markup = f"{self._markup(f'{label}:', 'body', 'dim')} {self._markup(text, 'body', '')}"
            parts.append(Paragraph(markup, STYLES["body"]))
        return [KeepTogether(parts), Spacer(0, 3)]

    def _strip(self, strip: Sequence[StripTile]) -> Flowable:
        width = WIDTH / STRIP_COLUMNS - GUTTER
        height = width * TILE_SIZE[1] / TILE_SIZE[0]
        blank = [
            ("BACKGROUND", (0, 0), (0, 0), COLOURS["wash"]),
            ("VALIGN", (0, 0), (0, 0), "MIDDLE"),
        ]
        cells: list[list[Flowable]] = []
        for jpeg, caption in strip:
            if jpeg:
                picture = Image(BytesIO(jpeg), width, height)
            else:
                words = [[self.text("No face found", "caption")]]
                picture = platypus.Table(words, width, height, style=blank)
            picture.hAlign = "LEFT"
            cells.append([picture, self.text(caption, "caption")])
        cells += [[] for _ in range(-len(cells) % STRIP_COLUMNS)]
        rows = [cells[at : at + STRIP_COLUMNS] for at in range(0, len(cells), STRIP_COLUMNS)]
        return platypus.Table(rows, WIDTH / STRIP_COLUMNS, style=FLUSH, spaceAfter=2)
