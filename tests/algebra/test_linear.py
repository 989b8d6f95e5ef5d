from fractions import Fraction
from random import Random

import networkx as nx
import numpy as np
import pytest
import sympy
from flint import fmpq_mat, fmpz
from hypothesis import given
from hypothesis import strategies as st

from exactmdp.algebra.express import reader, simplified
from exactmdp.algebra.graphs import components
from exactmdp.algebra.lifting import lift
from exactmdp.algebra.linear import fixed_point
from exactmdp.algebra.matrix import Matrix
from exactmdp.algebra.ring import Ring
from exactmdp.algebra.vector import Vector, objects

x, y = sympy.symbols("x y")


@pytest.mark.parametrize(("entry_bits", "right_bits"), [(4, 4), (4, 3000), (45, 10), (200, 200)])
def test_lifting_agrees_with_a_dense_solve(entry_bits, right_bits):
    random, size = Random(entry_bits), 70
    rows = [
        {j: -fmpz(random.getrandbits(entry_bits) + 1) for j in ((i + 1) % size, random.randrange(size)) if j != i}
        for i in range(size)
    ]
    for i, row in enumerate(rows):
        row[i] = -sum(row.values()) * 9 // 8 + 1
    right = [fmpz(random.getrandbits(right_bits) * random.choice([-1, 0, 1])) for _ in range(size)]
    numerators, denominator = lift(rows, right)
    dense = fmpq_mat([[row.get(j, 0) for j in range(size)] for row in rows])
    assert fmpq_mat(size, 1, numerators) / denominator == dense.solve(fmpq_mat(size, 1, right))


def test_lifting_declines_what_floats_cannot_tell_from_singular():
    rows = [{i: fmpz(10**30 + 1), (i + 1) % 80: fmpz(-(10**30))} for i in range(80)]
    assert lift(rows, [fmpz(1)] * 80) is None


@given(
    st.randoms(use_true_random=False),
    st.sampled_from([[x / 3], [x / 3, (1 - x) / 4], [x**2 / 3], [x / 4, y / 3], [x / (2 + x)]]),
)
def test_symbolic_systems_are_satisfied(random, shapes):
    size = random.randint(1, 5)
    columns = [random.randrange(size) for _ in range(2 * size)]
    entries, right = (
        [random.choice(shapes) for _ in columns],
        [random.choice([1, 0, x**2, -2]) * sympy.S.One for _ in range(size)],
    )
    ring = Ring([*shapes, x])
    matrix = Matrix(np.arange(0, 2 * size + 1, 2), np.array(columns), ring.vector(entries))
    value = reader(ring, fixed_point(matrix, ring.vector(right)))
    for i in range(size):
        assert sympy.cancel(right[i] + sum(entries[k] * value(columns[k]) for k in (2 * i, 2 * i + 1)) - value(i)) == 0


@given(st.lists(st.lists(st.integers(0, 7), max_size=3), min_size=8, max_size=8))
def test_components_match_networkx_and_come_after_what_they_reach(successors):
    found = list(components(successors))
    assert set(map(frozenset, found)) == set(
        map(frozenset, nx.strongly_connected_components(nx.DiGraph(dict(enumerate(successors)))))
    )
    place = {node: i for i, members in enumerate(found) for node in members}
    assert all(place[target] <= place[node] for node, targets in enumerate(successors) for target in targets)


def test_long_fractions_come_out_in_lowest_terms():
    random, denominator = Random(1), -(3**700) * 5**300 * 1009
    numerators = [random.getrandbits(1500) * random.choice([0, -1, 1, 3**50, 1009, denominator]) for _ in range(100)]
    value = reader(Ring(), Vector(objects(map(fmpz, numerators)), fmpz(denominator)))
    assert [(value(i).p, value(i).q) for i in range(100)] == [
        Fraction(n, denominator).as_integer_ratio() for n in numerators
    ]


@given(st.lists(st.integers(-3, 3), min_size=60, max_size=60))
def test_long_closed_forms_are_built_as_sympy_would_build_them(coefficients):
    def rebuilt(expression):
        return expression.func(*map(rebuilt, expression.args)) if expression.args else expression

    above, below = (sum(c * x**n for n, c in enumerate(half)) for half in (coefficients[:30], [1, *coefficients[30:]]))
    form = simplified(above / below)
    assert form == rebuilt(form)
    assert form.subs(x, 7) == sympy.sympify(above / below).subs(x, 7)
