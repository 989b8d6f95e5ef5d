"""Published values."""

import sympy
from sympy import Rational as R
from sympy import oo, sqrt

import exactmdp as em
from exactmdp import gamma


def test_the_car(car):
    closed = em.evaluate(car, {"cool": "fast", "warm": "slow"}).values
    assert [str(closed[state]) for state in car.states] == [
        "(4 - gamma)/(2*(1 - gamma))",
        "(gamma + 2)/(2*(1 - gamma))",
        "0",
    ]
    assert list(em.solve(car, "1/2").q.values()) == [R(11, 4), R(7, 2), R(5, 2), -10]
    assert em.solve(car, 1).values == {"cool": oo, "warm": oo, "overheated": 0}
    assert em.solve(car).policy == em.regions(car).blackwell_policy == {"cool": "fast", "warm": "slow"}
    assert em.value_iteration(car, 0.8, sweeps=2, in_place=True).values["warm"] == R(391, 125)
    assert [step.values["cool"] for step in em.policy_iteration(car, gamma=0.8).steps] == [5, 8]


def test_the_equations_have_the_values_as_their_solution(car):
    policy = {"cool": {"fast": "p", "slow": "1 - p"}, "warm": "slow"}
    system = em.bellman_equations(car, policy)
    solved = sympy.solve(list(system), list(system.unknowns.values()))
    assert all(sympy.cancel(solved[v] - em.evaluate(car, policy).values[s]) == 0 for s, v in system.unknowns.items())
    optimality = em.optimality_equations(car, "1/2")
    assert all(eq.subs(dict(zip(optimality.unknowns.values(), (R(7, 2), R(5, 2)), strict=True))) for eq in optimality)
    assert not any(eq.subs(dict.fromkeys(optimality.unknowns.values(), 0)) for eq in optimality)


def test_russell_and_norvig():
    world = em.example("four-by-three")
    assert em.solve(world).values[1, 1] == R(4119, 5840)
    assert em.regions(world, "r", -2, "-1/100").breakpoints == [
        R(-40888, 24785), R(-258048, 164965), R(-9216, 12605), R(-36864, 81445),
        R(-20736, 243985), R(-165632, 3694415), R(-544, 19885), R(-32, 1445),
    ]  # fmt: skip


def test_sutton_and_barto():
    five = em.example("gridworld-5x5")
    assert em.evaluate(five, "uniform").values[0, 0] == R(211544423854643298169167140, 63930087070970054436332951)
    assert em.solve(five).values[0, 1] == R(1000000, 40951)
    assert em.solve(five).optimal_actions[1, 0] == ("N", "E")
    four = em.example("gridworld-4x4")
    assert [em.evaluate(four, "uniform").values[0, column] for column in range(4)] == [0, -14, -20, -22]
    assert em.policy_evaluation(four, "uniform", sweeps=3).values[0, 1] == R(-39, 16)
    p = sympy.Symbol("p")
    corridor = em.evaluate(em.example("short-corridor"), lambda _: {"right": p, "left": 1 - p})
    assert sympy.cancel(corridor.values["first"] - 2 * (2 - p) / (p * (p - 1))) == 0
    assert set(corridor.conditions) == {p > 0, 1 - p > 0}


def test_the_recycling_robot():
    robot, numbers = em.example("robot"), {"alpha": R(1, 2), "beta": R(1, 2), "r_search": 4, "r_wait": 1}
    assert em.solve(robot.subs(numbers), "1/2").values == {"high": R(32, 5), "low": R(16, 5)}
    closed = em.evaluate(robot, {"high": "search", "low": "recharge"}).values["high"]
    assert closed.subs({em.symbol(name): value for name, value in numbers.items()}).subs(gamma, R(1, 2)) == R(32, 5)


def test_puterman():
    model = em.example("two-state")
    assert em.solve(model, 0.95).values == {"s1": R(-60, 7), "s2": -20}
    assert em.solve(model, "10/11").optimal_actions["s1"] == ("a11", "a12")
    assert em.regions(model).where_optimal("s1", "a11") == sympy.Interval.Ropen(R(10, 11), 1)
    stock = em.solve(em.example("stock"), horizon=3)
    assert list(stock.values.values()) == [R(67, 16), R(129, 16), R(97, 8), R(227, 16)]
    assert [stage.policy["0"] for stage in stock.stages()] == ["0", "2", "3"]


def test_howards_toymaker():
    best = em.solve_average(em.example("toymaker"))
    assert (best.gain["good"], dict(best.policy)) == (2, {"good": "advertise", "bad": "research"})
    assert best.relative_values("bad") == {"good": 10, "bad": 0}


def test_the_discount_quiz():
    corridor = em.example("corridor")
    assert em.regions(corridor).breakpoints == [1 / sqrt(10), 10 ** R(-1, 4)]
    assert em.solve(corridor, "1/sqrt(10)").optimal_actions["d"] == ("west", "east")
    assert set(em.solve(corridor, 1).policy.values()) == {"exit", "west"}


def test_the_rover():
    assert em.evaluate(em.example("rover"), gamma="1/2").values["s4"] == R(176, 811)
