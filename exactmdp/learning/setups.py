"""Check a learner's settings and its starting table."""

from collections.abc import Hashable, Iterable, Mapping
from random import Random
from typing import Any, TypeAlias

import sympy

from exactmdp.errors import InputError, located
from exactmdp.learning.learner import TITLES, Setup
from exactmdp.learning.rates import Rate, RateLike
from exactmdp.model.mdp import MDP
from exactmdp.model.outcomes import Action, State
from exactmdp.model.sampling import below
from exactmdp.notation import symbols
from exactmdp.notation.names import Names, quoted
from exactmdp.notation.reading.numbers import Number, number

Initial: TypeAlias = Mapping[Any, Any] | Number | None
Offers: TypeAlias = Mapping[State, tuple[Action, ...]]


def method_named(method: str) -> str:
    return str(Names(TITLES, "method").find(str(method).replace("_", "-")))


def offers_of(model: MDP) -> Offers:
    return {state: model.actions(state) for state in model.states}


def flattened(initial: Mapping[Any, Any]) -> dict[Any, Any]:
    """A table given as {state: {action: value}}, keyed by (state, action)."""
    flat: dict[Any, Any] = {}
    for key, value in initial.items():
        flat |= (
            {(key, action): entry for action, entry in value.items()} if isinstance(value, Mapping) else {key: value}
        )
    return flat


def make_setup(
    method: str,
    gamma: sympy.Expr,
    alpha: RateLike | None,
    offers: Offers,
    minimisers: Iterable[State],
    initial: Initial,
    every_visit: bool,
    numbers: Iterable[sympy.Expr],
    random: Random,
) -> Setup:
    if every_visit and method != "mc":
        raise InputError("every-visit is a kind of Monte Carlo; use the method mc")
    rate = Rate("α", alpha if alpha is not None else "1/n" if method == "mc" else symbols.alpha)
    with located("the initial table"):
        table = _table(initial, offers, method not in ("td", "mc"), random)
    rational = rate.is_rational and all(value.is_Rational for value in (gamma, *numbers, *table.values()))
    return Setup(method, gamma, rate, offers, frozenset(minimisers), table, every_visit, rational)


def _table(initial: Initial, offers: Offers, by_action: bool, random: Random) -> dict[Hashable, sympy.Expr]:
    keys = [(s, a) for s in offers for a in offers[s]] if by_action else [s for s in offers if offers[s]]
    if isinstance(initial, str) and initial == "random":
        return {key: sympy.Rational(below(1000, random.getrandbits), 1000) for key in keys}
    if not isinstance(initial, Mapping):
        return {} if initial is None else dict.fromkeys(keys, number(initial))
    states, table = Names(offers, "state"), {}
    for key, given in flattened(initial).items():
        paired = by_action and isinstance(key, tuple) and len(key) == 2 and bool(states.matches(key[0]))
        state, value = states.find(key[0] if paired else key), number(given)
        if not offers[state]:
            if value != 0:
                raise InputError(f"{quoted(state)} is terminal, so it is worth 0")
        elif by_action and not paired:
            raise InputError(f"this method learns Q, so give {quoted(state)} a value for each action")
        else:
            table[
                (state, Names(offers[state], "action", f" in state {quoted(state)}").find(key[1])) if paired else state
            ] = value
    return table
