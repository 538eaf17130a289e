import io
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlsxwriter
from support.mutation import members, zipped

from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.tables import xlsx
from lidwatch.core.utils.tables.cells import SheetNumber


def rows_of(path):
    (sheet,) = xlsx.list_sheets(path)
    return {number: cells for number, cells, _ in sheet.lines()}


def workbook_of(tmp_path, rows, prolog=""):
    """Write a workbook whose one sheet holds this XML."""
    openpyxl.Workbook().save(file := io.BytesIO())
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'{prolog}<worksheet xmlns="{namespace}"><sheetData>{rows}</sheetData></worksheet>'
    content = zipped(members(file.getvalue()) | {"xl/worksheets/sheet1.xml": sheet})
    (path := tmp_path / "a.xlsx").write_bytes(content)
    return path


@pytest.mark.parametrize("options", [{}, {"date_1904": True}, {"constant_memory": True}])
def test_each_type_of_cell_becomes_its_text(tmp_path, options):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx", options) as book:
        book.add_chartsheet().set_chart(chart := book.add_chart({"type": "line"}))
        chart.add_series({"values": "=Sheet1!$A$1:$B$1"})
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [7, -0.3, True, "007", None, " a\rb "])
        sheet.write_rich_string(0, 6, "ri", book.add_format({"bold": True}), "ch")
        for column, result in enumerate([1.5, "text", "#REF!"]):
            sheet.write_formula(1, column, "=A1", None, result)
        moments = [
            (datetime(2024, 3, 31, 14, 5, 30, 250_000), "yyyy-mm-dd hh:mm:ss"),
            (date(2024, 3, 31), "d/m/yy"),
            (time(0, 1, 2), "mm:ss"),
            (timedelta(hours=25), "[h]:mm:ss"),
            (1e20, "d/m/yy"),
        ]
        for column, (moment, style) in enumerate(moments):
            sheet.write(3, column, moment, book.add_format({"num_format": style}))
    rows = rows_of(path)
    assert rows[1] == ["7", "-0.3", "True", "007", "", " a\rb ", "rich"]
    assert [isinstance(cell, SheetNumber) for cell in rows[1][:4]] == [False, True, False, False]
    assert rows[2] == ["1.5", "text", "#REF!"]
    assert rows[3] == []
    assert rows[4][:2] == ["2024-03-31 14:05:30.250000", "2024-03-31 00:00:00"]
    assert rows[4][2:] == ["00:01:02", "25:00:00.000", "#VALUE!"]


def test_rows_and_cells_need_no_numbers(tmp_path):
    row = """
        <row> <c><v>0.29999999999999999</v></c> <c/> <c><v>1711893930123456789</v></c>
        <c t="inlineStr"><is><t>眼</t><rPh sb="0" eb="1"><t>め</t></rPh></is></c> </row>"""
    cells = ["0.3", "", "1711893930123456789", "眼"]
    assert rows_of(workbook_of(tmp_path, row * 3)) == {1: cells, 2: cells, 3: cells}


def test_a_workbook_needs_no_styles(tmp_path):
    path = workbook_of(tmp_path, "<row><c><v>1</v></c></row>")
    parts = members(path.read_bytes())
    del parts["xl/styles.xml"]
    path.write_bytes(zipped(parts))
    assert rows_of(path) == {1: ["1"]}


def test_a_stray_cell_in_the_far_corner_does_not_widen_other_rows(tmp_path):
    rows = '<row><c><v>1</v></c></row><row r="9999"><c r="XFD9999"><v>2</v></c></row>'
    assert sum(map(len, rows_of(workbook_of(tmp_path, rows)).values())) == 1 + 16_384


@pytest.mark.parametrize(
    ("rows", "prolog"),
    [
        ('<row r="1048577"/>', ""),
        ('<row><c r="ZZZZZZZ1"/></row>', ""),
        ("<row><c><v>x</v></c></row>", ""),
        ("<row><c>", ""),
        ('<row><c t="str"><v>&e;</v></c></row>', '<!DOCTYPE a [<!ENTITY e "1">]>'),
    ],
)
def test_a_damaged_sheet_is_refused(tmp_path, rows, prolog):
    with pytest.raises(LidwatchError, match=r"a\.xlsx: .* is damaged"):
        rows_of(workbook_of(tmp_path, rows, prolog))


def test_a_changed_digit_fails_the_checksum(tmp_path):
    path = workbook_of(tmp_path, "<row><c><v>12345</v></c></row>" * 2000)
    path.write_bytes(path.read_bytes().replace(b"12345", b"12346", 1))
    with pytest.raises(LidwatchError, match="damaged"):
        rows_of(path)
