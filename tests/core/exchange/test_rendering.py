"""The report builder: one document as HTML, Markdown and PDF."""

import html
import re
from io import BytesIO

import numpy as np
import pytest
import typst
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from pypdf import PdfReader

from lidwatch.core.exchange.report.document import (
    Card,
    Chart,
    Document,
    Heading,
    Headline,
    Headlines,
    Paragraph,
    ReportTable,
    StripTile,
    new_figure,
)
from lidwatch.core.exchange.report.rendering import (
    render_document,
    render_html,
    render_markdown,
    write_document,
)
from lidwatch.core.utils.errors import LidwatchError

SCORES = ReportTable(
    ("Method", "Folds", "MSE"),
    [("forest", np.int64(5), np.float64(0.12345)), ("baseline", None, float("nan"))],
    title="Scores",
    decimals=3,
    bold_rows=[0],
)


def read_pdf(*blocks):
    return PdfReader(BytesIO(render_document(Document("Title", blocks), ".pdf")))


def pdf_text(*blocks):
    return " ".join(" ".join(page.extract_text() for page in read_pdf(*blocks).pages).split())


def text_of(path):
    if path.suffix == ".pdf":
        return " ".join(page.extract_text() for page in PdfReader(path).pages)
    return html.unescape(re.sub("<[^>]*>", " ", path.read_text(encoding="utf-8")))


@pytest.mark.parametrize("suffix", [".html", ".md", ".pdf"])
def test_every_block_is_in_every_format(tmp_path, suffix):
    figure = new_figure(1)
    figure.subplots().plot([0, 1])
    styles = "body", "lead", "aside", "warning", "conclusion", "negative"
    blocks = [
        Heading("Results"),
        *(Paragraph(f"A {style} paragraph", style) for style in styles),
        Headlines([Headline("42", "drivers")]),
        SCORES,
        Chart.from_figure(figure, "A rising line"),
        Card("No. 1", "Confirmed", "confirmed", "Closed", [StripTile(None, "0 s")], [("By", "Al")]),
    ]
    document = Document("Night", blocks, subtitle="Two hours", marks=["DRAFT"], footer="The end")
    write_document(document, tmp_path / f"a{suffix}")
    text = " ".join(text_of(tmp_path / f"a{suffix}").split())
    in_order = ["Night", "Two hours", "Results", *(f"A {style} paragraph" for style in styles)]
    in_order += ["42", "drivers", "Scores", "0.123", "baseline", "A rising line", "No. 1", "By: Al"]
    assert re.search(".*".join(map(re.escape, in_order)), text)
    assert "DRAFT" in text and "The end" in text
    assert not re.search(r"\b(nan|None|0\.1234\d*)\b", text)


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(LidwatchError, match=r"a\.doc: .*\.html, \.pdf or \.md"):
        write_document(Document("", []), tmp_path / "a.doc")
    assert not any(tmp_path.iterdir())


def test_a_table_keeps_its_values_whole_and_shows_them_rounded():
    assert Document("", [Heading("a"), SCORES]).tables == [SCORES]
    assert SCORES.values == [["forest", 5, 0.12345], ["baseline", None, None]]
    assert render_markdown(Document("", [SCORES])).splitlines() == [
        "**Scores**",
        "",
        "| Method     | Folds | MSE       |",
        "| ---        | ---   | ---       |",
        "| **forest** | **5** | **0.123** |",
        "| baseline   |       |           |",
    ]
    assert re.findall(r'<tr class="bold"><td[^>]*>(\w+)', render_html(Document("", [SCORES]))) == [
        "forest"
    ]


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("a|b *c* `d` [e](f)", r"a\|b \*c\* \`d\` \[e\](f)"),
        ("<script> &amp; _a_", r"\<script> \&amp; \_a\_"),
        ("# one\n# two", r"\# one<br># two"),
        ("1. first", r"1\. first"),
        ("- item", r"\- item"),
        ("driver_01, -0.5, 1.25, p < 0.05, R & D", "driver_01, -0.5, 1.25, p < 0.05, R & D"),
    ],
)
def test_text_stays_text_in_markdown(text, markdown):
    assert render_markdown(Document("", [Paragraph(text)])) == markdown


def test_a_markdown_cell_escapes_only_what_a_cell_could_read_as_markup():
    table = ReportTable(["a"], [["- (93.47) | *"]])
    assert render_markdown(Document("", [table])).endswith(r"| - (93.47) \| \* |")


def test_text_stays_text_in_the_pdf():
    text = '#read("main.typ") $x^2$ *a* _b_ @c <d> \\ // -- "e" ~ office'
    assert pdf_text(Paragraph(text), ReportTable(["Note"], [[text]])).count(text) == 2


def test_a_control_character_or_a_broken_file_name_is_named_in_the_pdf():
    assert "a[U+0007]b[U+DCFF]" in pdf_text(Paragraph("a\x07b\udcff"))


def test_a_word_wider_than_the_page_is_broken():
    lines = read_pdf(Paragraph("ю" * 500)).pages[0].extract_text().splitlines()
    lengths = [line.count("ю") for line in lines]
    assert sum(lengths) == 500 and max(lengths) < 100


def test_arabic_is_joined_and_runs_from_right_to_left():
    def draw(text):
        """Return the letter of each distinct Arabic glyph on the page, from left to right."""
        page = read_pdf(Paragraph(text)).pages[0]
        fonts = [font.get_object() for font in page["/Resources"]["/Font"].values()]
        maps = b"".join(font["/ToUnicode"].get_data() for font in fonts).decode()
        # The subset numbers its glyphs as it draws them, from the left.
        codes = re.findall(r"^<[0-9A-F]{4}> <(06[0-9A-F]{2})>", maps, re.MULTILINE)
        return "".join(chr(int(code, 16)) for code in codes)

    assert draw("درس") == "درس"[::-1]
    assert draw("ببب") == "ببب", "three glyphs: the initial, the medial and the final form"


@pytest.fixture
def only_system_font(tmp_path, monkeypatch):
    """Leave the computer one font, with PostScript outlines and one character: 眠."""
    pen = T2CharStringPen(1000, None)
    pen.moveTo((0, 0))
    pen.curveTo((0, 900), (900, 900), (900, 0))
    pen.closePath()
    names, builder = [".notdef", "sleep"], FontBuilder(1000, isTTF=False)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord("眠"): "sleep"})
    builder.setupCFF("Sleep", {}, dict.fromkeys(names, pen.getCharString()), {})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    builder.setupHorizontalHeader()
    builder.setupNameTable({"familyName": "Sleep", "styleName": "Regular", "psName": "Sleep"})
    builder.setupOS2(fsType=0)
    builder.setupPost()
    builder.save(tmp_path / "sleep.otf")
    (tmp_path / "damaged.ttf").write_bytes(b"no font")
    find_fonts = typst.Fonts

    def find_only_ours(font_paths, **options):
        return find_fonts(include_system_fonts=False, font_paths=[*font_paths, tmp_path], **options)

    monkeypatch.setattr(typst, "Fonts", find_only_ours)


def test_the_pdf_uses_system_fonts_and_names_what_none_has(only_system_font):
    text = pdf_text(Paragraph("眠睡"))
    assert "眠[U+7761]" in text
    assert "no font on this computer" in text
    assert "no font" not in pdf_text(Paragraph("眠 Привет Ελλάδα"))
    fonts = read_pdf(Paragraph("眠")).pages[0]["/Resources"]["/Font"].values()
    assert any("Sleep" in font.get_object()["/BaseFont"] for font in fonts)
