import pickle
from decimal import Decimal

import pytest
import sympy
from flint import fmpz_poly
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, sqrt

from exactmdp.algebra.algebraic import real
from exactmdp.algebra.decimals import decimal
from exactmdp.algebra.express import simplified
from exactmdp.algebra.maxima import extreme
from exactmdp.algebra.order import sign
from exactmdp.algebra.reals import BOTTOM, TOP, between, roots
from exactmdp.algebra.sets import Span, as_set, where

x = sympy.Symbol("x")


@given(st.lists(st.integers(-6, 6), min_size=2, max_size=7).filter(lambda c: any(c[1:])))
def test_roots_match_sympy(coefficients):
    found = roots(fmpz_poly(coefficients))
    expected = list(dict.fromkeys(sympy.Poly(coefficients[::-1], x).real_roots()))
    assert len(found) == len(expected)
    assert all(
        abs((ours.expression() - theirs).evalf(30)) < 1e-25 for ours, theirs in zip(found, expected, strict=True)
    )
    assert all(real(root.expression()) == root == pickle.loads(pickle.dumps(root)) for root in found)
    for i, (low, high) in enumerate(zip([BOTTOM, *found], [*found, TOP], strict=True)):
        assert low < between(low, high) < high
        assert roots(fmpz_poly(coefficients), low) == found[i:]


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        (sqrt(3 + 2 * sqrt(2)) - 1 - sqrt(2), 0),
        ((sqrt(2) + sqrt(3)) ** 2 - 5 - 2 * sqrt(6), 0),
        ((sqrt(2) + sqrt(3)) ** 2 - 5 - 2 * sqrt(6) + Rational(1, 10**300), 1),
        (sqrt(2) / (1 - sqrt(2)), -1),
        (sqrt(10**100 + 1) - 10**50, 1),
        (sympy.CRootOf(x**3 + x - 1, 0) ** 3 + sympy.CRootOf(x**3 + x - 1, 0) - 1, 0),
        (x, None),
        (sympy.pi, None),
    ],
)
def test_signs_are_exact(number, expected):
    assert sign(number) == expected


def test_denominators_are_rationalised():
    assert simplified(1 / (sqrt(2) + sqrt(3) + sqrt(6))) == (7 * sqrt(2) + 5 * sqrt(3) - sqrt(6) - 12) / 23


def test_sets_keep_isolated_points():
    spans = where((x**2 - 2) * (x - sqrt(3)) ** 2, {-1, 0}, x, Span(BOTTOM, TOP))
    assert as_set(spans) == sympy.Union(sympy.Interval(-sqrt(2), sqrt(2)), sympy.FiniteSet(sqrt(3)))


@given(st.fractions(), st.integers(-40, 40))
def test_decimals_are_rounded_correctly(fraction, shift):
    value = Rational(fraction) * Rational(10) ** shift
    text, whole = decimal(value)
    shown = Rational(*Decimal(text).as_integer_ratio())
    assert whole == (shown == value)
    assert abs(shown - value) <= Rational(10) ** (Decimal(text).adjusted() - 5) / 2


def test_a_maximum_is_decided_only_where_the_symbol_cannot_change_it():
    assert extreme([1 + 2 * x, 2 + 3 * x / 2], 1, {x}) == 2 + 3 * x / 2
    assert extreme([1 + 2 * x, 2 + 3 * x / 2], 1, set()).has(sympy.Max)
    assert extreme([x, 1 - x], -1, {x}).has(sympy.Min)
