import csv
import random
import re

import pytest

from lidwatch.core.exchange.csv_file import escape_formula, unescape_formula, write_table

RANDOM = random.Random(5)
TEXTS = [
    *("a;=2+2;b", "a; +1", 'a;"=2"', "a\n=2+2", "a\t@x", "=1", "a;'=2", "-3", "a;b", "it's"),
    *("".join(RANDOM.choices("a;=+-@'\" \t\n,", k=RANDOM.randrange(8))) for _ in range(2000)),
]


@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_whatever_a_spreadsheet_splits_on(tmp_path, separator):
    write_table(path := tmp_path / "a.csv", ["n", "note", "m"], [(1, t, 2) for t in TEXTS], {})
    with path.open(encoding="utf-8", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert len(cells) >= len(TEXTS)
    assert [cell for cell in cells if re.match(r" *[-=+@]", cell) and cell != "-3"] == []


def test_an_import_gets_the_text_back():
    assert escape_formula("a;=2+2;b") == "a;'=2+2;b"
    assert [unescape_formula(escape_formula(text)) for text in TEXTS] == TEXTS
