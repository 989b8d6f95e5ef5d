"""Exact sampling from random bits. No float is involved, so the same bits give the same draws everywhere."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate
from math import lcm
from typing import Generic, TypeAlias, TypeVar

import sympy

from exactmdp.errors import InputError
from exactmdp.notation.writing.plain import readable

T = TypeVar("T")
Bits: TypeAlias = Callable[[int], int]  # a uniform integer of that many bits


def below(count: int, bits: Bits) -> int:
    """A uniform integer from 0 to count - 1."""
    if count == 1:
        return 0
    width = (count - 1).bit_length()
    while (drawn := bits(width)) >= count:
        pass
    return drawn


class Lottery(Generic[T]):
    def __init__(self, chances: Iterable[tuple[T, sympy.Expr]]) -> None:
        self.items, probabilities = zip(*chances, strict=True)
        if odd := [p for p in probabilities if not p.is_Rational]:
            raise InputError(f"sampling needs rational probabilities, not {readable(odd[0])}")
        total = lcm(*(p.q for p in probabilities))
        self.bounds = list(accumulate(p.p * (total // p.q) for p in probabilities))

    def draw(self, bits: Bits) -> T:
        item: T = self.items[bisect_right(self.bounds, below(self.bounds[-1], bits))]
        return item
