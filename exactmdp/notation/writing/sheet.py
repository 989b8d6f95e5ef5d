"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
import re
from collections.abc import Iterable
from functools import cache

import sympy

from exactmdp.algebra.decimals import decimal
from exactmdp.errors import InputError
from exactmdp.notation.writing.plain import readable, sympy_syntax
from exactmdp.notation.writing.report import Best, Block, Cell, Table

_FORMULA = re.compile(r"'*(?:\s*[-+=@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:[./][0-9]+)?(?:e[-+]?[0-9]+)?")


def guarded(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    lines, guard = io.StringIO(), cache(guarded)
    writers = [csv.writer(lines, lineterminator="\n", quoting=kind) for kind in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)]
    for row in rows:
        cells = list(map(guard, row))
        # Where a spreadsheet splits at semicolons or tabs, only quotes keep the rest of a cell from starting a new one.
        writers[bool(re.search("[;\t\r]", "".join(cells)))].writerow(cells)
    return lines.getvalue()


def as_csv(blocks: Iterable[Block]) -> str:
    """Every table, with whole fractions, and a further column for decimals and for the optimal marks."""
    tables = [_table(block) for block in blocks if isinstance(block, Table)]
    if not tables:
        raise InputError("this result has no table to write as CSV")
    return "\n".join(tables).rstrip("\n")


def _table(table: Table) -> str:
    columns: list[list[str]] = []
    for title, *cells in zip(table.header, *table.rows, strict=True):
        parts = [_bare(cell) for cell in cells]
        columns.append(
            [readable(title), *((sympy_syntax if isinstance(p, sympy.Expr) else readable)(p) for p in parts)]
        )
        decimals = [decimal(part, 12) if isinstance(part, sympy.Expr) else None for part in parts]
        if any(found and not part.is_Integer for found, part in zip(decimals, parts, strict=True)):
            columns.append([f"{readable(title)} (decimal)", *(found[0] if found else "" for found in decimals)])
        if any(isinstance(cell, Best) for cell in cells):
            columns.append(["optimal", *("yes" if isinstance(cell, Best) else "" for cell in cells)])
    return csv_text(zip(*columns, strict=True))


def _bare(cell: Cell) -> sympy.Expr:
    return cell.part if isinstance(cell, Best) else cell
