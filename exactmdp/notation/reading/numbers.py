"""Any number that a caller passes in, as an exact sympy object."""

import re
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any, TypeAlias

import numpy as np
import sympy
from flint import fmpq, fmpz

from exactmdp.algebra.express import rational
from exactmdp.algebra.order import sign
from exactmdp.algebra.ring import Ring, radical
from exactmdp.errors import InputError
from exactmdp.notation.names import printable
from exactmdp.notation.reading.expressions import parse
from exactmdp.notation.symbols import symbol

Number: TypeAlias = int | float | str | Fraction | Decimal | np.number[Any] | sympy.Expr
_PRINTED = re.compile(r"0?[.,]0*([1-9][0-9]{14,16})%?|[1-9][0-9]?[.,][0-9]{13,16}(?:%|[eE]-[0-9]{1,3})")


def number(value: Number, *, infinite: bool = False) -> sympy.Expr:
    """The exact value that the caller means.

    >>> number(0.1), number(1 / 3), number("1e-1"), number(Fraction(2, 6))
    (1/10, 1/3, 1/10, 1/3)
    """
    if isinstance(value, sympy.Expr):
        return value if value.is_Rational or (infinite and value in (sympy.oo, -sympy.oo)) else _plain(value)
    if isinstance(value, Rational | fmpz | fmpq):
        return rational(int(value.numerator), int(value.denominator))
    if isinstance(value, np.bool_):
        return sympy.Integer(int(value))
    if isinstance(value, str | Decimal):
        return parse(str(value).strip(), infinite=infinite)
    if isinstance(value, float | np.floating):
        written = parse(str(value), infinite=infinite)
        digits = np.finfo(type(value) if isinstance(value, np.floating) else float).precision
        if written.is_Rational and len(Decimal(str(value)).normalize().as_tuple().digits) >= digits:
            return simple_fraction(written, digits) or written
        return written
    raise InputError(f"{printable(repr(value)[:60])} is not a number")


def as_written(value: Number) -> sympy.Expr:
    """Like `number`, but a float is its shortest decimal even when a simple fraction is near."""
    return number(str(value) if isinstance(value, float | np.floating | sympy.Float) else value)


def probability_readings(value: Number) -> tuple[sympy.Expr, sympy.Expr]:
    """The simple fraction that a program may have printed as this probability, and the probability as written."""
    written = as_written(value)
    if isinstance(value, str | Decimal) and _PRINTED.fullmatch(str(value).strip()):
        return simple_fraction(written, 15) or written, written
    return (number(value) if isinstance(value, float | np.floating | sympy.Float) else written), written


def simple_fraction(value: sympy.Rational, digits: int) -> sympy.Rational | None:
    """The fraction p/q with |p|·q up to 10^(2·digits/3) that agrees with the value to that many digits."""
    exact = Fraction(abs(value.p), value.q)
    most = 10 ** (2 * digits // 3)
    if not Fraction(1, 2 * most) < exact < 2 * most:
        return None
    tolerance = Fraction(10) ** ((Decimal(exact.numerator) / exact.denominator).adjusted() - digits + 1) / 2
    for near in sympy.continued_fraction_convergents(sympy.continued_fraction_iterator(abs(value))):
        if near.p * near.q > most:
            break
        if abs(Fraction(near.p, near.q) - exact) <= tolerance:
            return near if value > 0 else -near
    return None


def _plain(expression: sympy.Expr) -> sympy.Expr:
    """The expression with plain symbols and no floats."""
    changes = {old: symbol(old) for old in expression.free_symbols}
    for inexact in expression.atoms(sympy.Float):
        changes[inexact] = number(float(inexact) if inexact._prec == 53 else str(inexact))
    expression = expression.xreplace(changes | {sympy.GoldenRatio: (1 + sympy.sqrt(5)) / 2})
    if expression.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I) or any(
        (root := radical(atom)) and sign(root[0]) == -1 for atom in Ring([expression]).atoms
    ):
        raise InputError(f"{printable(str(expression))} is not a finite real number")
    return expression
