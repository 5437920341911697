import pytest

from data.errors import RefusalError
from data.sheets import Sheet

ROWS = [["title", "rating"], ["Amélie", "4"], ["I, Robot; too", "3"]]
TEXT = 'title{0}rating\r\nAmélie{0}4\r\n\r\n"I, Robot; too"{0} 3\r\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t")
def test_saved_forms_read_alike(encoding, separator):
    rows = list(Sheet(TEXT.format(separator).encode(encoding), "mine.csv").rows())
    assert [row.cells for row in rows] == ROWS
    assert [row.number for row in rows] == [1, 2, 4]


def test_decimal_commas_do_not_pass_for_the_separator():
    assert Sheet(b"title;rating\nHeat;4,5\nUp;3,5\n", "mine.csv").separator == ";"


def test_a_stray_quotation_mark_spoils_no_other_row():
    rows = Sheet(b'title,rating\n"Heat,4\nUp,3\n', "mine.csv").rows()
    assert [row.cells for row in rows] == [["title", "rating"], ["Heat", "4"], ["Up", "3"]]


def test_other_files_are_refused():
    with pytest.raises(RefusalError, match="not a text file"):
        Sheet(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "poster.png")
