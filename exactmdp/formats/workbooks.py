"""Excel workbooks, as lines of cells."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from exactmdp.errors import ExactMDPError, InputError, LimitError
from exactmdp.files import MOST_BYTES
from exactmdp.notation.names import listed
from exactmdp.notation.writing.sheet import guarded

_MOST_UNPACKED, _MOST_COLUMNS, _MOST_ROWS = 2 * MOST_BYTES, 100, 2**20


def workbook_lines(data: bytes, is_header: Callable[[Sequence[Any]], bool]) -> list[tuple[int, Sequence[Any]]]:
    """The rows of the one sheet that has a header."""
    try:
        sheets = _sheets(data)
    except ExactMDPError:
        raise
    except Exception as error:  # a damaged archive or XML part can raise almost anything
        raise InputError(f"this is not an Excel workbook that can be read ({type(error).__name__})") from None
    tables = {title: rows for title, rows in sheets.items() if any(is_header(row) for _, row in rows[:200])}
    if len(tables) > 1:
        raise InputError(f"the sheets {listed(tables)} each hold a table; keep one in a file")
    rows = next(iter(tables.values()), [])
    for number, row in rows[next((i for i, (_, row) in enumerate(rows) if is_header(row)), 0) :]:
        row[:] = [f"{cell:%Y-%m-%d}" if isinstance(cell, datetime.date) else cell for cell in row]
        if any(isinstance(cell, datetime.time | datetime.timedelta) for cell in row):
            raise InputError(
                f"line {number}: a cell such as 1:30 has become a time; format it as text and type it again"
            )
    return list(rows)


def _sheets(data: bytes) -> dict[str, list[tuple[int, list[Any]]]]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED:
            raise LimitError(f"the workbook unpacks to more than the limit of {_MOST_UNPACKED // 2**20} MB")
    sheets = {}
    with warnings.catch_warnings(action="ignore"):  # they are about styles and extensions
        for page in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            page.reset_dimensions()  # some programs record the size wrongly, which would cut the table short
            rows = enumerate(islice(page.iter_rows(values_only=True), _MOST_ROWS), 1)
            sheets[page.title] = [
                (number, [_cell(cell) for cell in row[:_MOST_COLUMNS]]) for number, row in rows if row
            ]
    return sheets


def _cell(value: Any) -> Any:
    return "" if value is None else str(value) if isinstance(value, int) else value


def workbook(rows: Iterable[Sequence[str]]) -> bytes:
    """Every cell is text, so that 1/2 stays a fraction and =x a name."""
    import openpyxl

    book = openpyxl.Workbook()
    for number, row in enumerate(rows, 1):
        if number > _MOST_ROWS:
            raise LimitError(f"a sheet cannot hold more than {_MOST_ROWS:,} rows; use CSV")
        for column, text in enumerate(row, 1):
            if len(text) > 32767 or openpyxl.cell.cell.ILLEGAL_CHARACTERS_RE.search(text):
                raise InputError(
                    "a sheet cannot hold control characters, or a cell of over 32,767 characters; use YAML"
                )
            cell = book.active.cell(number, column, guarded(text) if text.startswith("'") else text or None)
            cell.data_type, cell.number_format = "s" if text else "n", "@"
    book.save(file := io.BytesIO())
    return file.getvalue()
