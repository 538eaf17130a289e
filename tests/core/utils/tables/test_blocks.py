import numpy as np
import pytest

from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.tables import blocks, read_blocks, read_table


@pytest.fixture(params=["row by row", "pyarrow"], autouse=True)
def parser(request, monkeypatch):
    if request.param == "pyarrow":
        monkeypatch.setattr(blocks, "MIN_FAST_CHARACTERS", 1)
        monkeypatch.setattr(blocks, "BLOCK_CHARACTERS", 12)


def read(tmp_path, text, encoding="utf-8", **options):
    (path := tmp_path / "log.csv").write_bytes(text.encode(encoding))
    table, notices = read_table(path, lambda header: "t" in header), []
    found = list(read_blocks(table, ["t", "v"], ["note"], notices=notices, **options))
    numbers = [np.concatenate([block.numbers[name] for block in found]) for name in "tv"]
    notes = [text for block in found for text in block.texts["note"]]
    lines = np.concatenate([block.lines for block in found]).tolist()
    return np.nan_to_num(numbers, nan=-9).T.tolist(), notes, lines, notices


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('t,v,note\n1,1.25,"a,\né"\n2,,\n3,1200.5,b\n', "utf-8"),
        ('T;V;Note\r\n[s];[mm];\r\n1;1,250;"a,\né"\r\n\r\n2;NaN;\r\n3;1.200,5;b', "cp1252"),
        ('title\nt\tv\tnote\t\n1\t1.25\t"a,\né"\t\n2\tN/A\t\t\n3\t1200.5\tb\t\n', "utf-16"),
        ('# t, v, note\r1, 1.25 mm, "a,\né"\r2\r# pause\rt,v,note\r3, 1200.5 mm, b\r', "utf-8-sig"),
        ('t|v|note\n1|1.25|"a,\né"\n2|#N/A|\n3|1200.5|b\n', "utf-8"),
    ],
)
def test_columns_are_the_same_however_the_table_is_saved(tmp_path, text, encoding):
    rows, notes, _, notices = read(tmp_path, text, encoding)
    assert rows == [[1, 1.25], [2, -9], [3, 1200.5]]
    assert (notes, notices) == (["a,\né", "", "b"], [])


@pytest.mark.parametrize(
    ("end", "notice"),
    [("4,0.", "cut short in row 6"), ("Total,6,\n", "from row 6"), ("end of log\n", "from row 6")],
)
def test_an_end_that_is_not_a_whole_row_is_left_out_with_a_notice(tmp_path, end, notice):
    rows, _, lines, notices = read(tmp_path, f"t,v,note\n1,1,a\n\n2,2,b\n3,3,c\n{end}")
    assert (len(rows), lines) == (3, [2, 4, 5])
    assert notice in notices[0]


@pytest.mark.parametrize(
    ("row", "cause"), [("7,shut,", "v 'shut' is not a number"), ("7,0,5,x", "has 4 cells")]
)
def test_a_bad_row_among_good_ones_is_named(tmp_path, row, cause):
    with pytest.raises(LidwatchError, match=f"row 8: {cause}"):
        read(tmp_path, "t,v,note\n" + "1,0.5,\n" * 6 + f"{row}\n8,0.5,\n")


def test_a_table_that_is_too_long_is_refused_before_its_rows_are_read(tmp_path):
    with pytest.raises(LidwatchError, match="may have 100 rows at most, and this has about 201"):
        read(tmp_path, "t,v,note\n" + "not,read,\n" * 200, max_rows=100)
