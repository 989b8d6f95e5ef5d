"""Grid worlds from a text map."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import sympy

from exactmdp.algebra.order import outside_unit_interval
from exactmdp.errors import InputError, ModelError, located
from exactmdp.model.building import Row
from exactmdp.model.layout import MOVES, Cell, Layout
from exactmdp.model.mdp import MDP
from exactmdp.notation.names import listed, quoted
from exactmdp.notation.reading.numbers import Number, number

_WALL, _OPEN, _START = "#", ".", "S"
_CHOICES = {"prize": ("enter", "exit"), "slip_to": ("sides", "others", "stay"), "coordinates": ("row-column", "x-y")}


def grid_world(
    map: str | Iterable[str],
    prizes: Mapping[str, Number] | None = None,
    *,
    step: Number = 0,
    bump: Number | None = None,
    slip: Number = 0,
    slip_to: str = "sides",
    prize: str = "enter",
    jumps: Mapping[str, tuple[str, Number]] | None = None,
    coordinates: str = "row-column",
    **options: Any,
) -> MDP:
    """A world with the moves N, S, E and W. On the map `#` is a wall, `.` is open and `S` is the start.

    A letter in `prizes` ends the episode. Its prize is paid on entering it, in place of `step`, or with
    `prize="exit"` by a further action. A move into a wall or the edge stays put and pays `bump`, by default
    `step`. With probability `slip` a move goes to one of the "sides", one of the three "others", or "stay"s.
    Any move from a letter in `jumps` leads to the given letter for the given reward. States are (row, column)
    from (0, 0) at the top left, or with `coordinates="x-y"` (x, y) from (1, 1) at the bottom left.

    >>> grid_world("S . G", {"G": 1}, step="-1/10").outcomes((0, 1), "E")[0].reward
    1
    """
    for name, value in (("prize", prize), ("slip_to", slip_to), ("coordinates", coordinates)):
        if value not in _CHOICES[name]:
            raise InputError(f"{name} is one of {listed(_CHOICES[name])}, not {quoted(value)}")
    paid = {mark: _setting(f"prize {quoted(mark)}", value) for mark, value in (prizes or {}).items()}
    jumps = jumps or {}
    layout = _layout(_lines(map), paid, {*jumps, *(target for target, _ in jumps.values())}, coordinates)
    cells = {(r, c): cell for r, row in enumerate(layout.cells) for c, cell in enumerate(row) if cell}
    walk, slip = _setting("step", step), _setting("slip", slip)
    blocked = walk if bump is None else _setting("bump", bump)
    if outside_unit_interval(slip):
        raise InputError("slip must be between 0 and 1")

    def only(mark: str) -> Cell:
        if len(found := [cell for cell in cells.values() if cell.mark == mark]) != 1:
            raise ModelError(f"the map must have exactly one {quoted(mark)}, but it has {len(found)}")
        return found[0]

    landings = {mark: (only(target).state, reward) for mark, (target, reward) in jumps.items()}
    drifts = {name: _drift(move, slip, slip_to) for name, move in MOVES.items()}

    def rows() -> Iterator[Row]:
        for (r, c), cell in cells.items():
            if cell.prize is not None:
                yield from [(cell.state, "exit", "done", 1, cell.prize)] if prize == "exit" else []
            elif cell.mark in landings:
                yield from ((cell.state, name, landings[cell.mark][0], 1, landings[cell.mark][1]) for name in MOVES)
            else:
                for name, drift in drifts.items():
                    for (down, right), probability in drift:
                        target = cells.get((r + down, c + right))
                        won = target.prize if target and prize == "enter" else None
                        reward = blocked if target is None else walk if won is None else won
                        yield cell.state, name, (target or cell).state, probability, reward

    ends = [cell.state for cell in cells.values() if cell.prize is not None]
    if _START not in paid and any(cell.mark == _START for cell in cells.values()):
        options.setdefault("start", only(_START).state)
    terminal = ends if prize == "enter" else ["done"] * bool(ends)
    return MDP(rows(), states=[cell.state for cell in cells.values()], terminal=terminal, layout=layout, **options)


def _setting(name: str, value: Number) -> sympy.Expr:
    with located(name):
        return number(value)


def _lines(map: str | Iterable[str]) -> list[str]:
    lines = ["".join(line.split()) for line in (map.splitlines() if isinstance(map, str) else map) if line.strip()]
    for count, line in enumerate(lines, 1):
        if len(line) != len(lines[0]):
            raise ModelError(f"row {count} of the map has {len(line)} cells, but the first has {len(lines[0])}")
    if not lines:
        raise ModelError("the map is empty")
    return lines


def _layout(lines: list[str], prizes: Mapping[str, sympy.Expr], special: set[str], coordinates: str) -> Layout:
    marks = set("".join(lines))
    if unknown := sorted(marks - {_WALL, _OPEN, _START, *prizes, *special}):
        raise ModelError(
            f"the map has {listed(unknown)}, which has no prize; `#` is a wall, `.` open and `S` the start"
        )
    if unused := sorted({*prizes, *special} - (marks - {_WALL})):
        raise ModelError(f"{listed(unused)} has a prize or a jump, but is not a cell on the map")
    by_rows = coordinates == "row-column"
    rows = range(len(lines)) if by_rows else range(len(lines), 0, -1)
    columns = range(len(lines[0])) if by_rows else range(1, len(lines[0]) + 1)
    cells = tuple(
        tuple(
            None if mark == _WALL else Cell((r, c) if by_rows else (c, r), mark, prizes.get(mark))
            for c, mark in zip(columns, line, strict=True)
        )
        for r, line in zip(rows, lines, strict=True)
    )
    return Layout(cells, tuple(rows), tuple(columns))


def _drift(move: tuple[int, int], slip: sympy.Expr, slip_to: str) -> list[tuple[tuple[int, int], sympy.Expr]]:
    down, right = move
    sides = [(right, down), (-right, -down)]
    astray = {"sides": sides, "others": [*sides, (-down, -right)], "stay": [(0, 0)]}[slip_to]
    return [(move, 1 - slip), *((other, slip / len(astray)) for other in astray if slip != 0)]
