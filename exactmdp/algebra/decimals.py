"""Exact numbers as correctly rounded decimals."""

from functools import lru_cache
from typing import Any

import sympy
from flint import ctx, fmpq, fmpz

from exactmdp.algebra import algebraic
from exactmdp.algebra.order import Order
from exactmdp.algebra.ring import Ring


@lru_cache(maxsize=1024)
def approximation(number: sympy.Expr, bits: int = 128) -> Any:
    """The number itself if rational, else a rational that agrees to `bits` bits; None if it is not algebraic."""
    if number.is_Rational:
        return fmpq(number.p, number.q)
    if number.free_symbols:
        return None
    ring = Ring([number])
    order = Order(ring)
    if order.free:
        return None
    above, below = ring.ratio(number)
    if not order.sign(above):
        return fmpq(0)
    precision = bits
    while True:
        precision *= 2
        with ctx.workprec(precision):
            point = list(order.constants.values())
            top, bottom = (algebraic.evaluate(ring.terms(part), point, precision) for part in (above, below))
            if (ball := top / bottom).rel_accuracy_bits() >= bits:
                mantissa, exponent = ball.mid().man_exp()
                return mantissa * fmpq(2) ** exponent


def fixed(value: Any, places: int) -> str:
    """A rational to a number of decimal places, with halves rounded away from zero."""
    digits = str((abs(value) * fmpz(10) ** places + fmpq(1, 2)).floor()).rjust(places + 1, "0")
    return "-" * bool(value < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def decimal(number: sympy.Expr, digits: int = 6) -> tuple[str, bool] | None:
    """The number to some significant digits, and whether that is all of it. None if it has no numeric value."""
    if number.is_Rational:
        above, below = fmpz(number.p), fmpz(number.q)
    elif (value := approximation(number, 64 + 4 * digits)) is not None:
        above, below = value.p, value.q
    else:
        return None
    if not above:
        return "0", True
    exponent = (above.bit_length() - below.bit_length() - 1) * 30103 // 100000 - 1
    while True:
        shift = digits - 1 - exponent
        top, bottom = abs(above) * fmpz(10) ** max(shift, 0), below * fmpz(10) ** max(-shift, 0)
        mantissa = (2 * top + bottom) // (2 * bottom)
        if mantissa < 10**digits:
            break
        exponent += 1
    whole = bool(number.is_Rational) and mantissa * bottom == top
    scientific = not -5 <= exponent < digits
    places = digits - 1 if scientific else shift
    text = fixed(fmpq(-mantissa if above < 0 else mantissa, 10**places), places)
    if whole and places:
        text = text.rstrip("0").rstrip(".")
    return (f"{text}e{exponent}" if scientific else text), whole
