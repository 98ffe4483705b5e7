"""Spreadsheets, from bytes to a grid of text."""

from functools import partial

import fastexcel
import polars as pl

from infosift._exceptions import InputError
from infosift._read.engine import first_line
from infosift._read.options import Reading
from infosift._read.text.cells import typed_frame
from infosift._read.text.layout import TOP_ROWS, body_of, find_header


def read_workbook(content: bytes, reading: Reading) -> pl.DataFrame:
    try:
        grid = _grid(fastexcel.read_excel(content), reading)
    except fastexcel.FastExcelError as error:
        what = f"it is a zip archive, or a damaged or protected workbook ({first_line(error)})"
        raise InputError(f"{what}; unpack it, or save it again") from error
    top = list(map(list, grid.head(TOP_ROWS + (reading.options.header_row or 0)).rows()))
    header = find_header(top, reading)
    return typed_frame(body_of(grid.slice(header), top[:header], reading), reading)


def _grid(book: fastexcel.ExcelReader, reading: Reading) -> pl.DataFrame:
    names, wanted = book.sheet_names, reading.options.sheet
    if wanted is not None and wanted not in names:
        raise InputError(f"there is no sheet {wanted!r}; it has {', '.join(map(repr, names))}")
    load = partial(book.load_sheet, header_row=None, skip_rows=0)
    sheets = [load(name, dtypes="string") for name in names if wanted in (None, name)]
    sheet = max(sheets, key=lambda one: (one.visible == "visible", one.height * one.width))
    if sum(one.height > 0 for one in sheets) > 1:
        reading.guesses["sheet"] = sheet.name
    numbers, columns = load(sheet.name, dtypes="float").to_polars(), []
    for text, number in zip(sheet.to_polars(), numbers, strict=True):
        # fastexcel rounds to nine decimals when it turns a number into text.
        is_exact = (text.cast(pl.Float64, strict=False) == number).fill_null(True)
        columns.append(text.zip_with(is_exact, number.cast(pl.String)))
    if reading.options.decimal == ",":  # Text cells have no truth value; numeric cells have.
        truths = load(sheet.name, dtypes="boolean").to_polars()
        pairs = zip(columns, truths, strict=True)
        columns = [c.zip_with(t.is_null(), c.str.replace(".", ",", literal=True)) for c, t in pairs]
    return pl.DataFrame(columns)
