"""Deterministic and stochastic policies, checked against a model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
import sympy

from exactmdp.algebra.matrix import starts_of
from exactmdp.algebra.order import equal, sign
from exactmdp.errors import InputError, UnknownNameError, located
from exactmdp.model.building import Row, put_in, wrong_total
from exactmdp.model.mdp import MDP
from exactmdp.model.outcomes import Action, State
from exactmdp.notation.names import label, listed, quoted
from exactmdp.notation.reading.numbers import Number, probability_readings
from exactmdp.notation.writing.json import Name
from exactmdp.notation.writing.plain import readable

PolicyLike: TypeAlias = Mapping[Any, Any] | Callable[[Any], Any] | str | None


class Policy(Mapping[State, Any]):
    """Maps each state that has actions to one of them, or to their probabilities.

    It is made from such a mapping or function, or from "uniform". A state with one action may be left out.
    """

    def __init__(self, model: MDP, rule: PolicyLike = None) -> None:
        self.model, columns = model, model.columns
        given = _by_position(model, rule)
        lotteries = []
        for state in range(len(model.states)):
            choices = columns.choices(state)
            if state in given:
                lotteries.append(_lottery(model, model.states[state], given[state]))
            elif len(choices) <= 1:
                lotteries.append({int(columns.choice_starts[state]): sympy.S.One})
            elif rule == "uniform":
                lotteries.append(dict.fromkeys(choices, sympy.Rational(1, len(choices))))
            else:
                name, offered = quoted(model.states[state]), listed(model.actions(model.states[state]))
                lead = "a policy is needed: there is a choice in" if rule is None else "the policy leaves out"
                raise InputError(f"{lead} state {name}, whose actions are {offered}")
        self.starts = starts_of(np.array([len(lottery) for lottery in lotteries]))
        self.choices = np.array([choice for lottery in lotteries for choice in lottery])
        self.weights = tuple(weight for lottery in lotteries for weight in lottery.values())

    @property
    def is_deterministic(self) -> bool:
        return len(self.choices) == len(self.model.states)

    def probabilities(self, state: State) -> dict[Action, sympy.Expr]:
        if (position := self.model.columns.acting_index.get(state)) is None:
            raise UnknownNameError(f"the policy has no action for {quoted(state)}")
        span = range(self.starts[position], self.starts[position + 1])
        return {self.model.columns.actions[self.choices[i]]: self.weights[i] for i in span}

    def __getitem__(self, state: State) -> Any:
        lottery = self.probabilities(state)
        return lottery if len(lottery) > 1 else next(iter(lottery))

    def __iter__(self) -> Iterator[State]:
        return iter(self.model.columns.acting_index)

    def __len__(self) -> int:
        return len(self.model.columns.acting_index)

    def __repr__(self) -> str:
        return f"Policy({dict(self)!r})"


def as_policy(model: MDP, rule: PolicyLike) -> Policy:
    return rule if isinstance(rule, Policy) and rule.model is model else Policy(model, rule)


def bound(model: MDP, lotteries: Mapping[State, Mapping[Action, sympy.Expr]], extra: Iterable[Row] = ()) -> MDP:
    """The model in which these states have no choice left, but draw their action by lot."""

    def rows() -> Iterator[Row]:
        for state, action, target, probability, reward in model.rows():
            if state not in lotteries:
                yield state, action, target, probability, reward
            elif action in lotteries[state]:
                yield state, "by lot", target, probability * lotteries[state][action], reward

    return MDP([*rows(), *extra], states=model.states, terminal=model.terminal, minimisers=model.minimisers)


def policy_data(policy: Mapping[State, Any]) -> dict[State, Any]:
    return {state: pick if isinstance(pick, Mapping) else Name(pick) for state, pick in policy.items()}


def policy_text(pick: Any) -> str:
    """An action, or a lottery of actions, as a table shows it."""
    return (
        ", ".join(f"{label(a)}: {readable(p)}" for a, p in pick.items()) if isinstance(pick, Mapping) else label(pick)
    )


def _by_position(model: MDP, rule: PolicyLike) -> dict[int, Any]:
    if rule is None or (isinstance(rule, str) and rule == "uniform"):
        return {}
    if callable(rule):
        return {position: rule(state) for state, position in model.columns.acting_index.items()}
    if not isinstance(rule, Mapping):
        raise InputError(
            'a policy is a dict from states to actions or to their probabilities, a function, or "uniform"'
        )
    given = {}
    for state, pick in rule.items():
        with located("policy"):
            if (position := model.index(state)) in given:
                raise InputError(f"state {quoted(state)} is listed twice")
        if pick is not None or not model.columns.terminal[position]:
            given[position] = pick
    return given


def _lottery(model: MDP, state: State, pick: Any) -> dict[int, sympy.Expr]:
    with located("policy"):
        if not isinstance(pick, Mapping):
            return {model.choice(state, pick): sympy.S.One}
        choices = [model.choice(state, action) for action in pick]
    with located(f"policy, state {quoted(state)}"):
        if len(set(choices)) < len(choices):
            raise InputError("an action is listed twice")
        weights = distribution([put_in(p, model.parameters) for p in distribution(list(pick.values()))])
    return {choice: weight for choice, weight in zip(choices, weights, strict=True) if sign(weight) != 0}


def distribution(values: list[Number]) -> list[sympy.Expr]:
    """Probabilities, checked to lie between 0 and 1 and to sum to 1."""
    readings = [probability_readings(value) for value in values]
    for shares in ([simple for simple, _ in readings], [written for _, written in readings]):
        if negative := [share for share in shares if sign(share) == -1]:
            raise InputError(f"the probability {readable(negative[0])} is not between 0 and 1")
        if equal(sympy.Add(*shares), sympy.S.One):
            return shares
    raise InputError(wrong_total(shares))
