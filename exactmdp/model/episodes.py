"""Episodes, their returns, and the model that they suggest."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import sympy

from exactmdp.algebra.express import Writer
from exactmdp.algebra.ring import Ring
from exactmdp.errors import InputError, located
from exactmdp.model.mdp import MDP, discount_factor
from exactmdp.model.outcomes import Action, State
from exactmdp.notation import symbols
from exactmdp.notation.names import printable, quoted
from exactmdp.notation.reading.numbers import Number, number


class Step(NamedTuple):
    state: State
    action: Action
    reward: sympy.Expr
    next_state: State


EpisodesLike: TypeAlias = Iterable[Iterable[Sequence[Any]]]


def as_episodes(episodes: EpisodesLike, model: MDP | None = None) -> list[list[Step]]:
    """Lists of steps (state, action, reward, next state), with exact rewards and the model's own names."""
    checked: list[list[Step]] = []
    for count, episode in enumerate(episodes, 1):
        checked.append([])
        for position, step in enumerate(episode, 1):
            with located(f"episode {count}, step {position}"):
                checked[-1].append(as_step(step, model))
    return checked


def as_step(step: Sequence[Any], model: MDP | None) -> Step:
    if isinstance(step, str) or not isinstance(step, Sequence) or len(step) != 4:
        shape = "episodes are lists of steps (state, action, reward, next state)"
        raise InputError(f"{shape}, but here is {printable(repr(step)[:60])}")
    state, action, reward, following = step
    if model is not None:
        action = model.columns.actions[model.choice(state, action)]
        state, following = model.state_names.find(state), model.state_names.find(following)
    return Step(state, action, number(reward), following)


def episode(model: MDP, path: Sequence[Any]) -> list[Step]:
    """The steps along state, action, state, action, ..., state, with the model's rewards."""
    if not len(path) % 2:
        raise InputError("a path alternates states and actions, and ends with a state")
    steps = []
    for state, action, following in zip(path[::2], path[1::2], path[2::2], strict=False):
        found = [o for o in model.outcomes(state, action) if o.next_state == model.state_names.find(following)]
        if len(found) != 1:
            problem = "can pay several rewards; list the rewards instead" if found else "cannot happen"
            raise InputError(f"the step {quoted(state)}, {quoted(action)}, {quoted(following)} {problem}")
        steps.append(Step(found[0].state, found[0].action, found[0].reward, found[0].next_state))
    return steps


def discounted_return(episode: Iterable[Number | Sequence[Any]], gamma: Number | None = None) -> sympy.Expr:
    """r₀ + γ·r₁ + γ²·r₂ + ..., from the rewards or from steps (state, action, reward, next state).

    >>> discounted_return([2, 1, -10], "1/2"), discounted_return([2, 1, -10])
    (0, -10*gamma**2 + gamma + 2)
    """
    discount = symbols.gamma if gamma is None else discount_factor(gamma)
    rewards = [as_step(item, None).reward if isinstance(item, tuple | list) else number(item) for item in episode]
    ring = Ring([discount, *rewards])
    (above, below), paid = ring.ratio(discount), ring.vector(rewards)
    total, scale = 0 * ring.one, ring.one
    for reward in paid.numerators[::-1]:
        scale *= below
        total = reward * scale + above * total
    return Writer(ring).fraction(total, scale * paid.denominator)


def estimate_model(episodes: EpisodesLike, **options: Any) -> MDP:
    """The model whose probabilities are the frequencies seen. `options` are those of `MDP`."""
    counts = Counter(step for episode in as_episodes(episodes) for step in episode)
    tried: Counter[tuple[State, Action]] = Counter()
    for step, count in counts.items():
        tried[step.state, step.action] += count
    return MDP(((s, a, t, sympy.Rational(n, tried[s, a]), r) for (s, a, r, t), n in counts.items()), **options)
