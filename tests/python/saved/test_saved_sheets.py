"""Workbooks: which sheet is read, where its header is, and what its cells mean."""

from datetime import date

import pyarrow as pa
import pytest

from .rows import COLUMNS, EVERY_ROLE, assert_holds, assert_refused, make_rows
from .writers import BOOKS, edited, grid, members_of, xlsx

ROWS, OTHERS = make_rows(), make_rows(seed=1)
SHEET = "xl/worksheets/sheet1.xml"
each_book = pytest.mark.parametrize("book", BOOKS.values(), ids=BOOKS)


def with_cell(value, column):
    lines = grid(ROWS)
    lines[4][column] = value
    return lines


@each_book
def test_the_sheet_that_has_the_columns(save, book):
    assert_holds(save(book(notes=[["y", "is the label"]], blank=[], scores=grid(ROWS))), ROWS)
    path = save(book(train=grid(OTHERS), test=grid(ROWS)))
    assert_refused(path, "train", "test", "sheet")
    assert_holds(path, ROWS, sheet="test")
    assert_refused(path, "nope", "train", sheet="nope")


@each_book
def test_titles_margins_and_blank_rows(save, book):
    table = [[None, None, *line] for line in grid(ROWS)]
    assert_holds(save(book(a=[["Scores of May"], [], *table[:9], [], *table[9:]])), ROWS, EVERY_ROLE)
    assert_refused(save(book(a=[table[1], *table])), "row 1", "above the header")


@each_book
def test_no_header(save, book):
    assert_holds(save(book(a=grid(ROWS)[1:])), ROWS, no_header=True, label="1", score="2")


@each_book
def test_numbers_stored_as_text(save, book):
    lines = [[f"{value} " for value in line] if row % 2 else line for row, line in enumerate(grid(ROWS))]
    assert_holds(save(book(a=lines)), ROWS, EVERY_ROLE)


@each_book
def test_dates(save, book):
    rows = ROWS.append_column("day", pa.array([date(2024, 1 + row % 3, 28) for row in range(len(ROWS))]))
    path = save(book(a=grid(rows)))
    assert_holds(path, rows, COLUMNS | {"by": ["day", "month(day)"], "where": "day>=2024-02-01"})
    assert_refused(save(book(a=with_cell(date(2024, 1, 5), 1))), "row 5, column s")


@each_book
def test_an_empty_cell_is_missing(save, book):
    path = save(book(a=with_cell(None, 1)))
    assert_refused(path, "row 5, column s", "missing")
    rows = pa.Table.from_pylist([dict(zip("ys", line, strict=False)) for line in with_cell(None, 1)[1:]])
    assert_holds(path, rows, COLUMNS | {"missing": "drop"})


@each_book
@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!"])
def test_an_error_cell_is_not_missing(save, book, error):
    for column, name in enumerate(ROWS.column_names):
        path = save(book(a=with_cell(error, column)))
        assert_refused(path, f"row 5, column {name}", "error", missing="drop", **EVERY_ROLE | {"where": None})
    assert_refused(path, "row 5, column city", "error", where="city=Oslo")
    assert_holds(path, ROWS)


def test_the_errors_of_newer_excel(save):
    path = save(edited(xlsx(a=with_cell("#N/A", 4)), SHEET, b"#N/A", b"#SPILL!"))
    assert_holds(path, ROWS)
    assert_refused(path, "row 5, column city", by="city")


def test_formulas(save):
    content = xlsx(a=with_cell("=1/4", 1))
    rows = pa.Table.from_pylist([dict(zip("ys", line, strict=False)) for line in with_cell(0.25, 1)[1:]])
    empty = b"<v />" if b"<v />" in members_of(content)[SHEET] else b"<v></v>"
    assert_holds(save(edited(content, SHEET, empty, b"<v>0.25</v>")), rows)
    assert_refused(save(content), "row 5, column s")
