"""Spreadsheets, in and out."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from spice_arena.errors import FormatError
from spice_arena.text import decode

MAX_BYTES = 2 * 2**20
_MAX_UNZIPPED_BYTES = 50 * 2**20
_MAX_COLUMNS = 200
SEPARATORS = ",;\t|"

Cell = str | int | float | None


class Row(NamedTuple):
    """A row with something in it. Its number is the one that a spreadsheet shows."""

    number: int
    cells: list[str]


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\3\4")


def text_of(data: bytes, name: str) -> str:
    """Read a file that should be text, with every line ending in a newline alone."""
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF-")) or "\0" in (text := decode(data, name)):
        raise FormatError(f"{name} cannot be read; save it as CSV, or as xlsx with no password")
    # Files that were joined keep their byte-order marks, and DOS ended a file with Ctrl-Z.
    text = text.replace("\ufeff", "").rstrip("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text_rows(text: str, name: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    # Excel obeys this line and does not show it.
    number = -1 if text.lstrip('"')[:4].lower() == "sep=" else 0
    try:
        for cells in reader:
            number += 1
            if number and any(kept := [cell.strip() for cell in cells[:_MAX_COLUMNS]]):
                yield Row(number, kept)
    except csv.Error as error:
        raise FormatError(f"{name}, row {number + 1}: {error}; is a quote left open?") from error


def workbook_rows(data: bytes, name: str, most: int) -> dict[str, list[Row]]:
    """Read the sheets that show, by their titles, each up to ``most`` rows."""
    import openpyxl

    try:
        unzipped = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unzipped > _MAX_UNZIPPED_BYTES:
            raise FormatError(f"{name} holds too much to be a roster; save one sheet as CSV")
        sheets = {}
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                # Some programs state a sheet's size wrongly, which would cut rows off.
                sheet.reset_dimensions()
                rows = (
                    (number, [_shown(c.value, c.number_format) for c in cells[:_MAX_COLUMNS]])
                    for number, cells in enumerate(sheet.iter_rows(), 1)
                )
                # Blank rows are not padded, since a format in the last row makes a million.
                filled = (
                    Row(number, cells + [""] * (_MAX_COLUMNS - len(cells)))
                    for number, cells in rows
                    if any(cells)
                )
                sheets[sheet.title] = list(islice(filled, most))
    except FormatError:
        raise
    # On a damaged file openpyxl raises whatever its parsers raise.
    except Exception as error:
        raise FormatError(f"{name} is not a workbook that can be read; save it as CSV") from error
    return sheets


def _shown(value: object, number_format: str | None) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        # A format such as 000000 is how a student number keeps its leading zeros.
        zeros = number_format if number_format and not number_format.strip("0") else ""
        return str(int(value)).zfill(len(zeros))
    return "" if value is None else str(value).strip()


def write_csv(rows: Sequence[Sequence[Cell]], *, semicolons: bool = False) -> bytes:
    """Write what Excel opens right. With semicolons, numbers take a decimal comma."""

    def written(cell: Cell) -> Cell:
        if isinstance(cell, float):
            return f"{cell:.10f}".replace(".", "," if semicolons else ".")
        if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠")):
            return f"'{cell}"
        return cell

    def quoted(cell: Cell) -> str:
        # A spreadsheet may split at either separator, and a formula could start after the split.
        text = "" if cell is None else str(written(cell))
        risky = isinstance(cell, str) and any(mark in text for mark in ',;\t"\r\n')
        return '"' + text.replace('"', '""') + '"' if risky else text

    separator = ";" if semicolons else ","
    # Without the byte-order mark, Excel takes UTF-8 for the system's code page.
    return "".join(separator.join(map(quoted, row)) + "\r\n" for row in rows).encode("utf-8-sig")


def write_workbook(sheets: dict[str, Sequence[Sequence[Cell]]]) -> bytes:
    """Write an xlsx file in which text is always text."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
        for column in sheet.iter_cols():
            for cell in column:
                if isinstance(cell.value, str):
                    cell.data_type = "s"
                elif isinstance(cell.value, float):
                    cell.number_format = "0.0000"
            widest = max(len(cell.value) for cell in column if isinstance(cell.value, str))
            sheet.column_dimensions[column[0].column_letter].width = min(widest + 2, 40)
        sheet.freeze_panes = "A2"
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
