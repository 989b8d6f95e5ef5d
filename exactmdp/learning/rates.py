"""α and ε: constants, or schedules such as 1/n."""

from collections.abc import Callable
from typing import Any, TypeAlias

import sympy

from exactmdp.algebra.order import outside_unit_interval
from exactmdp.errors import InputError, located
from exactmdp.model.building import put_in
from exactmdp.notation.reading.numbers import Number, number
from exactmdp.notation.writing.plain import readable

RateLike: TypeAlias = Number | Callable[[int], Number]
_COUNTERS = sympy.symbols("n t k")


class Rate:
    """In a schedule, n counts the visits so far, t the steps and k the episodes, each from 1. A function gets n."""

    def __init__(self, name: str, given: RateLike) -> None:
        self.name = name
        self.function = given if callable(given) and not isinstance(given, sympy.Expr) else None
        with located(name):
            self.expression = _COUNTERS[0] if self.function else number(given)
        self._uses = [counter in self.expression.free_symbols for counter in _COUNTERS]
        self.constant = None if any(self._uses) else self._checked(self.expression)
        self._known: dict[tuple[int, ...], sympy.Expr] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"function": None}  # a finished run has all the values that it will ask for again

    @property
    def is_rational(self) -> bool:
        return (
            bool(self.constant.is_Rational)
            if self.constant is not None
            else self.expression.free_symbols <= set(_COUNTERS)
        )

    def __call__(self, visits: int, step: int, episode: int) -> sympy.Expr:
        if self.constant is not None:
            return self.constant
        key = (visits * self._uses[0], step * self._uses[1], episode * self._uses[2])
        if key not in self._known:
            counts = dict(zip(_COUNTERS, map(sympy.Integer, key), strict=True))
            value = number(self.function(visits)) if self.function else put_in(self.expression, counts)
            if self.is_rational and not value.is_Rational:
                raise InputError(f"the schedule for {self.name} must give rational numbers, not {readable(value)}")
            self._known[key] = self._checked(value)
        return self._known[key]

    def _checked(self, value: sympy.Expr) -> sympy.Expr:
        if outside_unit_interval(value):
            raise InputError(f"{self.name} must be between 0 and 1, not {readable(value)}")
        return value
