"""From rows to checked, numbered outcomes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
import sympy

from exactmdp.algebra.express import simplified
from exactmdp.algebra.matrix import owners, starts_of
from exactmdp.algebra.order import Order, sign
from exactmdp.algebra.ring import Ring
from exactmdp.algebra.vector import Array, Vector
from exactmdp.errors import InputError, ModelError, located
from exactmdp.model.outcomes import Action, Outcomes, State, spread
from exactmdp.notation.names import printable, quoted
from exactmdp.notation.reading.numbers import Number, number, probability_readings
from exactmdp.notation.writing.plain import readable

Row: TypeAlias = tuple[State, Action, State, Number, Number]


@dataclass
class _Draft:
    """The rows in their given order, with names and numbers replaced by positions."""

    states: tuple[State, ...]
    choices: list[tuple[int, Action]]
    choice: Array
    target: Array
    probability: Array = field(init=False)
    reward: Array = field(init=False)
    numbers: dict[sympy.Expr, int] = field(default_factory=dict)

    def position(self, value: sympy.Expr) -> int:
        return self.numbers.setdefault(value, len(self.numbers))

    def fault(self, row: Any, problem: str) -> ModelError:
        state, action = self.choices[self.choice[row]]
        return ModelError(f"state {quoted(self.states[state])}, action {quoted(action)}: {problem}", int(row))


def tabulate(rows: Iterable[Row], order: Iterable[State], ends: Iterable[State]) -> Outcomes:
    """States are numbered as `order` lists them, then as they first act, then as they are first reached."""
    sources, actions, targets, probabilities, rewards = _columns(list(rows))
    try:
        index = _numbered(chain(order, sources, targets, ends))
        pairs = list(zip(map(index.__getitem__, sources), actions, strict=True))
        choices = _numbered(pairs)
    except TypeError as error:
        raise ModelError(f"states and actions must be hashable, such as text, numbers or tuples ({error})") from None
    if not index:
        raise ModelError("the model has no rows")
    draft = _Draft(tuple(index), list(choices), _positions(choices, pairs), _positions(index, targets))
    simple, written = _read(draft, probabilities, "probability", probability_readings, 2)
    (draft.reward,) = _read(draft, rewards, "reward", lambda value: (number(value),), 1)
    draft.probability = simple
    if (simple != written).any():
        draft.probability = np.where(_sums_to_one(draft)[draft.choice], simple, written)
    return _settle(draft)


def substituted(outcomes: Outcomes, values: Mapping[sympy.Symbol, sympy.Expr]) -> Outcomes:
    """The outcomes with values put in for symbols, checked afresh."""
    choice = owners(outcomes.outcome_starts)
    real = ~outcomes.terminal[outcomes.owner[choice]]
    choices = list(zip(outcomes.owner.tolist(), outcomes.actions, strict=True))
    draft = _Draft(outcomes.states, choices, choice[real], outcomes.targets[real])
    positions = np.array([draft.position(put_in(value, values)) for value in outcomes.numbers])
    draft.probability, draft.reward = positions[outcomes.probabilities[real]], positions[outcomes.rewards[real]]
    try:
        return _settle(draft)
    except ModelError as error:
        setting = ", ".join(f"{readable(name)} = {readable(value)}" for name, value in values.items())
        raise ModelError(f"with {setting}: {error}") from None


def put_in(expression: sympy.Expr, values: Mapping[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    return simplified(as_put_in(expression, values)) if expression.free_symbols & values.keys() else expression


def as_put_in(expression: sympy.Expr, values: Mapping[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    """`put_in`, without the work of simplifying."""
    if not expression.free_symbols & values.keys():
        return expression
    with located(f"cannot put the values into {readable(expression)}"):
        for power in expression.atoms(sympy.Pow):
            if power.exp.is_negative and sign(number(power.base.xreplace(values))) == 0:
                raise InputError("it would divide by zero")
        return number(expression.xreplace(values))


def _columns(rows: list[Any]) -> list[Sequence[Any]]:
    plain = set(map(type, rows)) <= {tuple, list} and set(map(len, rows)) <= {5}
    for position, row in enumerate(() if plain else rows):
        if isinstance(row, str | Mapping) or not hasattr(row, "__len__") or len(row) != 5:
            shape = "(state, action, next state, probability, reward)"
            raise ModelError(f"a row must be {shape}, not {printable(repr(row)[:80])}", position)
    return [list(map(itemgetter(column), rows)) for column in range(5)]


def _numbered(items: Iterable[Any]) -> dict[Any, int]:
    return {item: position for position, item in enumerate(dict.fromkeys(items))}


def _positions(index: dict[Any, int], items: Sequence[Hashable]) -> Array:
    return np.fromiter(map(index.__getitem__, items), np.intp, len(items))


def _read(
    draft: _Draft, cells: Sequence[Any], what: str, readings: Callable[[Any], Sequence[sympy.Expr]], count: int
) -> Array:
    """The positions of each cell's readings. Each distinct cell is read once."""
    # Fractions hash slowly, and 0.5 and Fraction(1, 2) are equal but need not be read alike.
    keys: list[Any] = [
        cell
        if (kind := type(cell)) is str
        else cell.as_integer_ratio()
        if kind is Fraction
        else (kind, cell if kind.__hash__ is not None else id(cell))
        for cell in cells
    ]
    distinct = _positions(_numbered(keys), keys)
    table = []
    for row in np.unique(distinct, return_index=True)[1].tolist():
        try:
            table.append([draft.position(value) for value in readings(cells[row])])
        except InputError as error:
            raise draft.fault(row, f"{what}: {error}") from None
    return np.array(table, np.intp).reshape(-1, count)[distinct].T


def _totals(draft: _Draft) -> tuple[Order, Vector]:
    """Each choice's probabilities, added up."""
    numbers, by_choice = list(draft.numbers), np.argsort(draft.choice, kind="stable")
    ring = Ring(numbers[i] for i in np.unique(draft.probability))
    starts = starts_of(np.bincount(draft.choice, minlength=len(draft.choices)))
    return Order(ring), spread(ring, numbers, draft.probability[by_choice]).sums(starts)


def _sums_to_one(draft: _Draft) -> Array:
    order, totals = _totals(draft)
    return ~order.nonzero(totals - Vector.indicator(np.ones(len(totals), bool), order.ring.one))


def _settle(draft: _Draft) -> Outcomes:
    """Check the probabilities, drop what cannot happen, add up repeats, and group the rest."""
    numbers = list(draft.numbers)
    possible = np.ones(len(numbers), bool)
    for position in np.unique(draft.probability).tolist():
        value = numbers[position]
        possible[position] = (known := sign(value)) != 0
        if known == -1 or sign(value - 1) == 1:
            row = np.argmax(draft.probability == position)
            raise draft.fault(row, f"the probability {readable(value)} is not between 0 and 1")
    rows = np.flatnonzero(possible[draft.probability])
    if len(wrong := rows[~_sums_to_one(draft)[draft.choice[rows]]]):
        shares = [numbers[position] for position in draft.probability[draft.choice == draft.choice[wrong[0]]]]
        raise draft.fault(wrong[0], wrong_total(shares))
    return _grouped(draft, _without_repeats(draft, rows))


def wrong_total(shares: Sequence[sympy.Expr]) -> str:
    """Why these probabilities will not do, with the fractions that rounded decimals seem to stand for."""
    problem = f"the probabilities sum to {readable(simplified(sympy.Add(*shares)))}, not 1"
    if all(share.is_Rational for share in shares):
        for most in (10, 100, 1000):
            near = [share.limit_denominator(most) for share in shares]
            changes = {old: new for old, new in zip(shares, near, strict=True) if old != new}
            if sum(near) == 1 and all(abs(old - new) * 100 < 1 and new for old, new in changes.items()):
                hints = ", ".join(f"{readable(new)} for {float(old):.15g}" for old, new in list(changes.items())[:4])
                return f"{problem}; if they were rounded, write {hints}"
    return f"{problem}; is an outcome missing, repeated or mistyped?"


def _without_repeats(draft: _Draft, rows: Array) -> Array:
    """The first of the rows that differ only in probability, which then carries their sum."""
    rows = rows[np.lexsort((draft.reward[rows], draft.target[rows], draft.choice[rows]))]
    repeats = np.arange(len(rows)) > 0
    for column in (draft.choice, draft.target, draft.reward):
        repeats[1:] &= column[rows[1:]] == column[rows[:-1]]
    numbers = list(draft.numbers)
    leaders = rows[~repeats][np.cumsum(~repeats) - 1]
    shares: dict[int, list[int]] = {}
    for leader, position in zip(leaders[repeats].tolist(), draft.probability[rows[repeats]].tolist(), strict=True):
        shares.setdefault(leader, [int(draft.probability[leader])]).append(position)
    sums = {key: simplified(sympy.Add(*(numbers[i] for i in key))) for key in set(map(tuple, shares.values()))}
    for leader, positions in shares.items():
        draft.probability[leader] = draft.position(sums[tuple(positions)])
    return np.sort(rows[~repeats])


def _grouped(draft: _Draft, rows: Array) -> Outcomes:
    count = len(draft.states)
    offered = np.flatnonzero(np.bincount(draft.choice[rows], minlength=len(draft.choices)))
    owner = np.array([state for state, _ in draft.choices], np.intp)
    terminal = np.bincount(owner[offered], minlength=count) == 0
    ends = np.flatnonzero(terminal)
    # The terminal states' hidden choices join as further rows.
    choice = np.concatenate([draft.choice[rows], len(owner) + np.arange(len(ends))])
    owner, actions = np.concatenate([owner, ends]), [action for _, action in draft.choices] + [None] * len(ends)
    order = np.lexsort((choice, owner[choice]))
    target, probability, reward = (
        np.concatenate([column[rows], np.broadcast_to(extra, len(ends))])[order]
        for column, extra in (
            (draft.target, ends),
            (draft.probability, draft.position(sympy.S.One)),
            (draft.reward, draft.position(sympy.S.Zero)),
        )
    )
    firsts = np.flatnonzero(np.diff(choice[order], prepend=-1))
    kept = choice[order[firsts]]
    used = np.bincount(np.concatenate([probability, reward]), minlength=len(draft.numbers)) > 0
    renumbered = np.cumsum(used) - 1
    return Outcomes(
        states=draft.states,
        terminal=terminal,
        choice_starts=starts_of(np.bincount(owner[kept], minlength=count)),
        actions=tuple(actions[c] for c in kept.tolist()),
        outcome_starts=np.append(firsts, len(order)),
        targets=target,
        probabilities=renumbered[probability],
        rewards=renumbered[reward],
        numbers=tuple(value for value, keep in zip(draft.numbers, used, strict=True) if keep),
    )
