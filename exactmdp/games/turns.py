"""What the rules of a game can say about a position."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from math import lcm
from typing import Any, TypeAlias

import numpy as np

from exactmdp.errors import InputError
from exactmdp.model.policy import distribution
from exactmdp.notation.reading.numbers import Number, number
from exactmdp.notation.writing.plain import readable

Position: TypeAlias = Hashable
Move: TypeAlias = Hashable
Value: TypeAlias = tuple[Any, int]  # a numerator, or an array of them, and a denominator


def _ratio(value: Number) -> tuple[int, int]:
    if isinstance(value, int | Fraction):
        return value.as_integer_ratio()
    if not (exact := number(value)).is_Rational:
        raise InputError(f"a game's numbers must be rational, not {readable(exact)}; build an MDP for others")
    return exact.p, exact.q


class Turn:
    following: Collection[Position] = ()

    def value(self, values: list[Value]) -> Value:
        """The position's value, given those of the positions that follow."""
        raise NotImplementedError


class Payoff(Turn):
    """The game is over, and the maximiser gets this.

    An array of integers over `out_of` values several games at once that differ only in their payoffs.
    """

    def __init__(self, amount: Number | np.ndarray[Any, Any], out_of: int = 1) -> None:
        above, below = (amount.astype(object), 1) if isinstance(amount, np.ndarray) else _ratio(amount)
        self.amount: Value = above, below * out_of

    def value(self, values: list[Value]) -> Value:
        return self.amount


class Gain(Turn):
    """The maximiser gets these points, and play goes on."""

    def __init__(self, points: Number, then: Position) -> None:
        self.points, self.following = _ratio(points), (then,)

    def value(self, values: list[Value]) -> Value:
        (above, below), scale = values[0], lcm(values[0][1], self.points[1])
        return above * (scale // below) + self.points[0] * (scale // self.points[1]), scale


class Chance(Turn):
    """Chance picks the next position: from a dict of probabilities, or from (position, probability) pairs."""

    def __init__(self, outcomes: Mapping[Any, Number] | Iterable[tuple[Any, Number]]) -> None:
        pairs = list(outcomes.items() if isinstance(outcomes, Mapping) else outcomes)
        ratios = [_ratio(probability) for _, probability in pairs]
        self.total = lcm(*(below for _, below in ratios))
        weights = [above * (self.total // below) for above, below in ratios]
        if sum(weights) != self.total or min(weights) < 0:
            exact = distribution(
                [probability for _, probability in pairs]
            )  # says what is wrong, or mends printed floats
            self.total = lcm(*(share.q for share in exact))
            weights = [int(share * self.total) for share in exact]
        self.weights: dict[Position, int] = {}
        for (position, _), weight in zip(pairs, weights, strict=True):
            if weight:
                self.weights[position] = self.weights.get(position, 0) + weight
        self.following = self.weights

    def value(self, values: list[Value]) -> Value:
        scale = lcm(*[below for _, below in values])
        terms = [
            above * (weight * (scale // below))
            for (above, below), weight in zip(values, self.weights.values(), strict=True)
        ]
        return sum(terms[1:], terms[0]), scale * self.total


class Decision(Turn):
    sense: int

    def __init__(self, moves: Mapping[Any, Position]) -> None:
        if not isinstance(moves, Mapping) or not moves:
            raise InputError(
                "a player needs a dict from at least one move to its position; where the game ends, return a Payoff"
            )
        self.moves, self.following = moves, moves.values()

    def value(self, values: list[Value]) -> Value:
        scale = lcm(*[below for _, below in values])
        scaled = [above if below == scale else above * (scale // below) for above, below in values]
        if isinstance(scaled[0], np.ndarray):
            return reduce(np.maximum if self.sense > 0 else np.minimum, scaled), scale
        return (max if self.sense > 0 else min)(scaled), scale


class Maximise(Decision):
    """The maximiser picks a move, from a dict of moves and the positions that they lead to."""

    sense = 1


class Minimise(Decision):
    """The minimiser picks a move, from a dict of moves and the positions that they lead to."""

    sense = -1


def dice(count: int = 1, sides: int = 6) -> dict[int, Fraction]:
    """The chance of each total.

    >>> dice(2)[7]
    Fraction(1, 6)
    """
    ways = Counter([0])
    for _ in range(count):
        ways = sum((Counter({total + face: n for total, n in ways.items()}) for face in range(1, sides + 1)), Counter())
    return {total: Fraction(n, sides**count) for total, n in sorted(ways.items())}
