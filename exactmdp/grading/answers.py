"""A claimed number, and how it stands to the exact one."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import sympy
from flint import fmpq

from exactmdp.algebra.order import equal, sign
from exactmdp.algebra.reals import sign_of
from exactmdp.algebra.ring import Ring
from exactmdp.errors import InputError
from exactmdp.notation.reading.expressions import parse
from exactmdp.notation.reading.size import WARY
from exactmdp.notation.reading.tokens import plain
from exactmdp.notation.writing.plain import readable

Mark: TypeAlias = Literal["exact", "rounded", "truncated", "wrong", "unreadable"]
_DECIMAL = re.compile(
    r"[-+]?\s?(?:[0-9]*[.,]([0-9]+)|[0-9]+(?=\s?%)|[1-9][.,]([0-9]+)(?:[eE]|\s?\*\s?10\^)[({]?([-+]?[0-9]{1,4})[)}]?)\s?(%?)"
)


@dataclass(frozen=True)
class Answer:
    value: sympy.Expr
    places: int | None = None  # for a decimal: how many it was written with

    @classmethod
    def read(cls, text: str) -> Answer:
        text = re.sub(r"(?:\.\.\.|\\[lc]?dots)$", "", plain(text)).strip()
        value = parse(text, WARY, infinite=True)
        ring = Ring([value] if value.free_symbols else [])
        if odd := [atom for atom in ring.atoms if atom.free_symbols and not atom.is_Symbol]:
            raise InputError(f"a closed form is a quotient of polynomials, and cannot hold {readable(odd[0])}")
        if not (decimal := _DECIMAL.fullmatch(text)):
            return cls(value)
        return cls(value, len(decimal[1] or decimal[2] or "") - int(decimal[3] or 0) + 2 * bool(decimal[4]))

    def against(self, truth: sympy.Expr) -> Mark:
        """A half is rounded away from zero, and truncation is towards it."""
        if isinstance(truth, sympy.Piecewise):
            return "wrong"
        if equal(self.value, truth):
            return "exact"
        if self.places is None or truth.free_symbols or truth in (sympy.oo, -sympy.oo):
            return "wrong"
        # In units of the last place, how far beyond the claim the truth lies, looking outwards from zero.
        side = sign(truth) or 1
        if truth.is_Rational:  # the usual case, and sympy's arithmetic would be most of a marking run
            beyond = side * (fmpq(truth.p, truth.q) - fmpq(self.value.p, self.value.q)) * fmpq(10) ** self.places
            compare: Callable[[Any], int | None] = sign_of
        else:
            beyond, compare = side * (truth - self.value) * sympy.Integer(10) ** self.places, sign
        if compare(2 * beyond + 1) != -1 and compare(2 * beyond - 1) == -1:
            return "rounded"
        truncated = compare(beyond) == 1 and compare(beyond - 1) == -1 and side * self.value.p >= 0
        return "truncated" if truncated else "wrong"
