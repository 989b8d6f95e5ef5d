"""The one reader of tables, as people and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import chain, islice
from typing import Any, TypeAlias

from exactmdp.errors import InputError, LimitError, located
from exactmdp.notation.names import quoted
from exactmdp.notation.reading.numerals import decimal_marks, refuse_date, with_points
from exactmdp.notation.writing.sheet import unguarded
from exactmdp.progress import announce

Lines: TypeAlias = Iterable[tuple[int, Sequence[Any]]]
HEADINGS = {
    "state": "state states s from fromstate currentstate source st",
    "action": "action actions a act at",
    "next_state": "nextstate next s' state' s2 sprime snext to tostate newstate successor target destination st+1",
    "probability": "probability prob p pr t chance transitionprobability transitionprob probabilities",
    "reward": "reward r rewards rew payoff rt rt+1",
    "cost": "cost c costs",
    "player": "player objective",
    "episode": "episode ep trial",
}
_MEANINGS = {spelling: name for name, spellings in HEADINGS.items() for spelling in spellings.split()}
_UNSUPPORTED = {"done", "terminal", "terminated", "gamma", "γ", "discount", "nextaction", "a'"}
_NUMERIC = {"probability", "reward", "cost"}
_SEPARATORS, _TITLE_LINES = ",;\t|", 200


@dataclass(frozen=True)
class Sheet:
    """Each known column's cells, without the title, blank rows and comments; and each row's line in the file."""

    columns: Mapping[str, list[Any]]
    lines: list[int]

    @cached_property
    def _with_gaps(self) -> set[str]:
        return {name for name, cells in self.columns.items() if "" in cells}

    def require_filled(self, names: Iterable[str], rows: Iterable[int]) -> None:
        columns = [(name, self.columns[name]) for name in names if name in self._with_gaps]
        for row in rows if columns else ():
            for name, cells in columns:
                if cells[row] == "":
                    hint = "; write 0 for none" * (name in ("reward", "cost"))
                    raise InputError(f"{self.place(row)}: the {name} cell is empty{hint}")

    def place(self, row: int) -> str:
        names = [f"{name} {quoted(cell)}" for name in ("state", "action") if (cell := self.columns[name][row]) != ""]
        return ", ".join([f"line {self.lines[row]}", *names])


def _key(cell: Any) -> str:
    text = unicodedata.normalize("NFKC", str(cell)[:80]).casefold().translate(str.maketrans("’′`‘", "''''"))
    return re.sub(r"[\s\"_.\-{}:\ufeff]|(?<=.)[(\[].*[)\]]|^#", "", text)


def is_header(cells: Iterable[Any]) -> bool:
    meanings = {_MEANINGS.get(_key(cell)) for cell in islice(cells, 200)} - {None}
    return {"state", "action"} <= meanings or len(meanings) >= 3


def csv_lines(text: str) -> Lines:
    """The rows from the header on. The header alone tells the separator: titles and decimal commas would mislead."""
    lines = io.StringIO(text, newline="")
    candidates = (
        (number, line, re.sub(r'\([^()]*\)|"', "", line[:4000]))
        for number, line in enumerate(islice(lines, _TITLE_LINES), 1)
    )
    found = next(
        (
            c
            for c in candidates
            if is_header(re.split(f"[{_SEPARATORS}]", c[2])) and not re.match(r"#\s+\w+\s+\w", c[1])
        ),
        None,
    )
    if found is None:
        return
    first, header, bare = found
    number = first
    try:
        separator = csv.Sniffer().sniff(bare.strip("\r\n").replace("'", ""), _SEPARATORS).delimiter
        reader = csv.reader(chain([header], lines), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            yield number, cells
            number = first + reader.line_num
    except csv.Error as error:
        if "limit" not in str(error):
            raise InputError(f"line {number}: this is not a table: {error}") from None
        limit = f"{csv.field_size_limit():,} characters"
        raise LimitError(f"line {number}: a cell is past the limit of {limit}; is a quote left open?") from None


def sheet(lines: Lines, required: Sequence[str], optional: Sequence[str] = ()) -> Sheet:
    """`required` may hold alternatives, as in "reward|cost"."""
    lines = iter(lines)
    found = next(((number, cells) for number, cells in islice(lines, _TITLE_LINES) if is_header(cells)), None)
    expected = ",".join(name.split("|")[0] for name in required)
    if found is None:
        raise InputError(f"no header row was found; the table needs the columns {expected}")
    with located(f"line {found[0]}"):
        places = _places(header := found[1], required, optional)
    rows, numbers = [], []
    width = max(position for position, cell in enumerate(header) if _key(cell)) + 1
    has_notes = width - 1 not in places.values()
    for number, cells in lines:
        if not number % 65536:
            announce(f"Reading line {number:,}")
        if len(cells) != width or not cells[width - 1]:
            filled = [cell for cell in cells if str(cell).strip()]
            if not filled or (
                str(cells[0]).lstrip().startswith("#") and len(filled) < len(required) and _is_comment(cells)
            ):
                continue
            if any(str(cell).strip() for cell in cells[width:]) or (
                has_notes and len(cells) > len(header) and cells[width - 1]
            ):
                hint = "put quotes around a name or a decimal that has a comma in it"
                raise InputError(f"line {number}: it has more cells than the header; {hint}")
            cells = [*cells, *[""] * (width - len(cells))]
        if cells != header:
            rows.append(cells)
            numbers.append(number)
    for position in set(range(width)).difference(places.values()) if "player" in optional else ():
        if (
            rows
            and all(str(row[position]).strip().lower() in ("max", "min", "") for row in rows)
            and any(row[position] for row in rows)
        ):
            raise InputError(
                f"line {found[0]}: the column {quoted(header[position])} holds max and min; call it player"
            )
    table = _without_blanks(
        Sheet({name: _cleaned([row[at] for row in rows], name) for name, at in places.items()}, numbers)
    )
    _settle_numbers(table)
    return table


def _is_comment(cells: Sequence[Any]) -> bool:
    """A name may start with #, as in `#1,terminal`."""
    return not any(str(cell).strip().lower() in ("terminal", "start") for cell in cells[1:])


def _places(header: Sequence[Any], required: Sequence[str], optional: Sequence[str]) -> dict[str, int]:
    wanted = [name for names in (*required, *optional) for name in names.split("|")]
    places: dict[str, int] = {}
    for position, cell in enumerate(header):
        if (name := _MEANINGS.get(key := _key(cell))) in wanted:
            if name in places:
                raise InputError(f"the columns {quoted(header[places[name]])} and {quoted(cell)} both mean {name}")
            places[str(name)] = position
        elif key in _UNSUPPORTED:
            raise InputError(f"the column {quoted(cell)} is not supported; remove it")
        elif near := get_close_matches(key, wanted, 1, 0.75):
            raise InputError(f"unknown column {quoted(cell)}; did you mean {near[0]}?")
    for names in required:
        if len(given := [name for name in names.split("|") if name in places]) != 1:
            raise InputError(
                f"give {' or '.join(given)}, not both" if given else f"the column {names.split('|')[0]} is missing"
            )
    return places


def _cleaned(cells: list[Any], name: str) -> list[Any]:
    def clean(cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell if name in _NUMERIC else str(cell)
        return unicodedata.normalize("NFC", unguarded(cell.strip().strip("\ufeff\u200b")))

    distinct = {cell: clean(cell) for cell in set(cells)}
    return list(map(distinct.__getitem__, cells))


def _without_blanks(table: Sheet) -> Sheet:
    if "" not in table.columns["state"]:
        return table
    kept = [row for row in range(len(table.lines)) if any(cells[row] != "" for cells in table.columns.values())]
    return Sheet(
        {name: [cells[row] for row in kept] for name, cells in table.columns.items()},
        [table.lines[row] for row in kept],
    )


def _settle_numbers(table: Sheet) -> None:
    """Give every number a decimal point. Whether 1,250 is a thousand or so depends on the table's other cells."""
    columns = {name: cells for name, cells in table.columns.items() if name in _NUMERIC}
    texts = {
        cell for cells in columns.values() for cell in set(cells) if isinstance(cell, str) and "CRootOf" not in cell
    }
    commas = any("," in text for text in texts) and set().union(*map(decimal_marks, texts)) == {","}
    for name, cells in columns.items():
        settled = {}
        for text in (text for text in dict.fromkeys(cells) if text in texts and (commas or text[:1] == "(")):
            try:
                if re.fullmatch(r"\([0-9.,]+\)", text):
                    raise InputError(f"in a spreadsheet this can mean -{text[1:-1]}; write it without brackets")
                refuse_date(text)
                settled[text] = with_points(text, commas)
            except InputError as error:
                raise InputError(f"{table.place(cells.index(text))}: {name} {quoted(text)}: {error}") from None
        cells[:] = [settled.get(cell, cell) for cell in cells] if settled else cells
