"""The numbers in a learner's table: fast unreduced fractions, or expressions where there are symbols."""

from collections.abc import Sequence
from functools import lru_cache
from math import gcd
from typing import Any, Protocol, TypeAlias

import sympy
from flint import fmpz

from exactmdp.algebra.express import rational, simplified
from exactmdp.algebra.maxima import extreme
from exactmdp.algebra.order import equal
from exactmdp.errors import InputError
from exactmdp.notation import symbols

Entry: TypeAlias = Any


class Arithmetic(Protocol):
    def entry(self, value: sympy.Expr) -> Entry: ...
    def value(self, entry: Entry) -> sympy.Expr: ...
    def blend(self, old: Entry, alpha: sympy.Expr, reward: sympy.Expr, gamma: sympy.Expr, ahead: Entry) -> Entry:
        """(1 - α)·old + α·(reward + γ·ahead)."""

    def best(self, entries: Sequence[Entry], sense: int) -> Entry: ...
    def best_positions(self, entries: Sequence[Entry], sense: int) -> list[int]: ...


class Fractions:
    """An entry is (numerator, denominator, its first 64 binary places). A gcd would cost more than a whole step."""

    def entry(self, value: sympy.Expr) -> Entry:
        return fmpz(value.p), fmpz(value.q), (value.p << 64) // value.q

    def value(self, entry: Entry) -> sympy.Expr:
        return rational(entry[0], entry[1])

    def blend(self, old: Entry, alpha: sympy.Expr, reward: sympy.Expr, gamma: sympy.Expr, ahead: Entry) -> Entry:
        keep, pay, look, scale = _weights(alpha.p, alpha.q, reward.p, reward.q, gamma.p, gamma.q)
        if not look or not ahead[0]:
            above, below = (keep * old[0], old[1]) if keep else (keep, _ONE)
        elif not keep:
            above, below = look * ahead[0], ahead[1]
        else:
            (big, big_weight), (small, small_weight) = sorted(((old, keep), (ahead, look)), key=_by_denominator)
            quotient, remainder = divmod(big[1], small[1])
            if remainder:  # with a constant α one denominator divides the other
                shared = small[1].gcd(remainder)
                quotient, widen = big[1] // shared, small[1] // shared
                above, below = big[0] * (big_weight * widen) + small[0] * (small_weight * quotient), big[1] * widen
            else:
                above, below = big[0] * big_weight + small[0] * (small_weight * quotient), big[1]
        above, below = above + pay * below, below * scale
        return above, below, (above << 64) // below

    def best(self, entries: Sequence[Entry], sense: int) -> Entry:
        return entries[self.best_positions(entries, sense)[0]]

    def best_positions(self, entries: Sequence[Entry], sense: int) -> list[int]:
        positions, leader = [0], entries[0]
        for position in range(1, len(entries)):
            entry = entries[position]
            lead = (entry[2] - leader[2] or entry[0] * leader[1] - leader[0] * entry[1]) * sense
            if lead > 0:
                positions, leader = [position], entry
            elif not lead:
                positions.append(position)
        return positions


_ONE = fmpz(1)


def _by_denominator(weighted: tuple[Entry, Any]) -> int:
    return -int(weighted[0][1].bit_length())


@lru_cache(maxsize=256)
def _weights(a: int, a_below: int, r: int, r_below: int, g: int, g_below: int) -> tuple[Any, ...]:
    """1 - α, α·r and α·γ as integers over their least common denominator, and that denominator."""
    weights = (a_below - a) * r_below * g_below, a * r * g_below, a * g * r_below, a_below * r_below * g_below
    shared = gcd(*weights)
    return tuple(fmpz(weight // shared) for weight in weights)


class Expressions:
    """An entry is a sympy expression. A maximum that depends on a symbol stays a `Max`."""

    def entry(self, value: sympy.Expr) -> Entry:
        return value

    def value(self, entry: Entry) -> sympy.Expr:
        return entry

    def blend(self, old: Entry, alpha: sympy.Expr, reward: sympy.Expr, gamma: sympy.Expr, ahead: Entry) -> Entry:
        return simplified((1 - alpha) * old + alpha * (reward + gamma * ahead))

    def best(self, entries: Sequence[Entry], sense: int) -> Entry:
        return extreme(entries, sense, {symbols.alpha, symbols.gamma, symbols.epsilon})

    def best_positions(self, entries: Sequence[Entry], sense: int) -> list[int]:
        best = self.best(entries, sense)
        if positions := [position for position, entry in enumerate(entries) if equal(entry, best)]:
            return positions
        names = ", ".join(sorted(map(str, best.free_symbols)))
        raise InputError(f"which action is greedy depends on {names}; give them values")
