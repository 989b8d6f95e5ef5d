"""The one loop: move an entry a share α of the way towards reward + γ·(what lies ahead)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import sympy

from exactmdp.learning.arithmetic import Arithmetic, Entry, Expressions, Fractions
from exactmdp.learning.rates import Rate
from exactmdp.model.episodes import Step
from exactmdp.model.outcomes import Action, State

TITLES = {"q": "Q-learning", "sarsa": "SARSA", "expected-sarsa": "Expected SARSA", "td": "TD(0)", "mc": "Monte Carlo"}
_ZERO, _ONE = sympy.S.Zero, sympy.S.One


@dataclass(frozen=True)
class Setup:
    method: str
    gamma: sympy.Expr
    alpha: Rate
    actions: Mapping[State, tuple[Action, ...]]  # of every state; a terminal one has none
    minimisers: frozenset[State]
    initial: Mapping[Hashable, sympy.Expr]  # by (state, action) or by state; the rest start at 0
    every_visit: bool
    rational: bool  # whether no number has a symbol or a root in it

    @property
    def learns_q(self) -> bool:
        return self.method not in ("td", "mc")


class Experience(NamedTuple):
    step: Step
    episode: int
    next_action: int | None  # its position among the next state's actions; for SARSA
    epsilon: sympy.Expr  # in the next state; for expected SARSA


class Change(NamedTuple):
    experience: Experience
    alpha: sympy.Expr
    old: Entry
    ahead: Entry
    new: Entry


class Learner:
    """The table holds a row for each state: an entry for each action, or just one when V is what is learned."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.numbers: Arithmetic = Fractions() if setup.rational else Expressions()
        self._zero = self.numbers.entry(_ZERO)
        self.positions = {state: {a: i for i, a in enumerate(actions)} for state, actions in setup.actions.items()}
        self.table: dict[State, list[Entry]] = {}
        for state, actions in setup.actions.items():
            keys = [(state, action) for action in actions] if setup.learns_q else [state]
            self.table[state] = [
                self.numbers.entry(setup.initial[key]) if key in setup.initial else self._zero for key in keys
            ]

    def greedy(self, state: State) -> list[int]:
        return self.numbers.best_positions(self.table[state], -1 if state in self.setup.minimisers else 1)

    def best(self, state: State) -> Entry:
        row = self.table[state]
        return self.numbers.best(row, -1 if state in self.setup.minimisers else 1) if row else self._zero

    def learn(self, experiences: Iterable[Experience]) -> Iterator[Change]:
        setup, blend, learns_q = self.setup, self.numbers.blend, self.setup.learns_q
        visits: Counter[tuple[State, int]] = Counter()
        targets = self._returns(experiences) if setup.method == "mc" else self._bootstraps(experiences)
        for time, (experience, ahead) in enumerate(targets, 1):
            state, action, reward, _ = experience.step
            row, position = self.table[state], self.positions[state][action] if learns_q else 0
            if (alpha := setup.alpha.constant) is None:
                visits[state, position] += 1
                alpha = setup.alpha(visits[state, position], time, experience.episode)
            old = row[position]
            row[position] = new = blend(old, alpha, reward, setup.gamma, ahead)
            yield Change(experience, alpha, old, ahead, new)

    def _bootstraps(self, experiences: Iterable[Experience]) -> Iterator[tuple[Experience, Entry]]:
        method = self.setup.method
        for experience in experiences:
            following = experience.step.next_state
            row = self.table[following]
            if method == "q" or method == "td" or len(row) < 2:
                yield experience, self.best(following)
            elif method == "expected-sarsa":
                mean = row[0]
                for count, entry in enumerate(row[1:], 2):
                    mean = self.numbers.blend(mean, sympy.Rational(1, count), _ZERO, _ONE, entry)
                yield experience, self.numbers.blend(self.best(following), experience.epsilon, _ZERO, _ONE, mean)
            elif experience.next_action is not None:
                yield experience, row[experience.next_action]

    def _returns(self, experiences: Iterable[Experience]) -> Iterator[tuple[Experience, Entry]]:
        """Once an episode has ended: the visits that count, each with the return from the next step on."""
        episode: list[Experience] = []
        for latest in experiences:
            episode = episode if episode and episode[0].episode == latest.episode else []
            episode.append(latest)
            if self.setup.actions[latest.step.next_state]:
                continue
            counted: dict[Hashable, tuple[int, Experience, Entry]] = {}
            ahead = self._zero
            for time, experience in reversed(list(enumerate(episode))):
                counted[time if self.setup.every_visit else experience.step.state] = time, experience, ahead
                ahead = self.numbers.blend(ahead, _ONE, experience.step.reward, self.setup.gamma, ahead)
            yield from (
                (experience, later) for _, experience, later in sorted(counted.values(), key=lambda visit: visit[0])
            )
