"""Experience from a model, sampled with integers alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from random import Random

import sympy

from exactmdp.errors import InputError
from exactmdp.learning.learner import Experience, Learner
from exactmdp.learning.rates import Rate
from exactmdp.model.episodes import Step
from exactmdp.model.mdp import MDP
from exactmdp.model.outcomes import State
from exactmdp.model.policy import Policy
from exactmdp.model.sampling import Lottery, below
from exactmdp.progress import announce


@dataclass(frozen=True)
class Simulation:
    model: MDP
    start: State
    epsilon: Rate
    policy: Policy | None  # followed in place of the greedy action, when V is what is learned
    steps: int
    episodes: int | None
    episode_length: int | None
    random_ties: bool

    def experiences(self, learner: Learner, random: Random) -> Iterator[Experience]:
        model, bits, actions = self.model, random.getrandbits, learner.setup.actions
        on_policy, visits = learner.setup.method == "sarsa", Counter[State]()
        if not self.epsilon.is_rational:
            raise InputError("a simulation needs a rational ε")

        @cache
        def outcomes(state: State, position: int) -> Lottery[Step]:
            found = model.outcomes(state, actions[state][position])
            return Lottery((Step(s, a, r, t), p) for s, a, t, p, r in found)

        @cache
        def habits(state: State) -> Lottery[int]:
            assert self.policy is not None
            return Lottery((learner.positions[state][a], p) for a, p in self.policy.probabilities(state).items())

        def rate(state: State) -> sympy.Expr:
            if self.epsilon.constant is not None:
                return self.epsilon.constant
            visits[state] += 1
            return self.epsilon(visits[state], time + 1, episode)

        def choose(state: State, epsilon: sympy.Expr) -> int:
            if below(epsilon.q, bits) < epsilon.p:
                return below(len(actions[state]), bits)
            if self.policy is not None:
                return habits(state).draw(bits)
            best = learner.greedy(state)
            return best[below(len(best), bits)] if self.random_ties else best[0]

        time = episode = 0
        while time < self.steps and episode != self.episodes:
            state, episode = self.start, episode + 1
            epsilon, position = rate(state), None
            end = min(self.steps, time + (self.episode_length or self.steps))
            while actions[state] and time < end:
                step = outcomes(state, choose(state, epsilon) if position is None else position).draw(bits)
                state, time = step.next_state, time + 1
                if actions[state]:
                    epsilon = rate(state)
                    position = choose(state, epsilon) if on_policy else None
                if not time % 1024:
                    announce("Learning", time / self.steps)
                yield Experience(step, episode, position, epsilon)
