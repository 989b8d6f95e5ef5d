"""Gymnasium environments, both ways. The package itself is needed only to make one."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from exactmdp.errors import DependencyError, InputError
from exactmdp.model.mdp import MDP
from exactmdp.model.outcomes import State

_HARMLESS_WRAPPERS = {
    "HumanRendering", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics", "RecordVideo",
    "RenderCollection", "TimeLimit",
}  # fmt: skip


def from_gymnasium(env: Any, **options: Any) -> MDP:
    """The model in an environment's table `P`, with its state and action numbers. A time limit is not part of it.

    A state that only ending transitions enter is terminal. Where play can also go on in such a state, as in Taxi,
    the ending transitions lead to the extra state "done". `options` are those of `MDP`.
    """
    while env is not getattr(env, "unwrapped", env):
        if type(env).__name__ not in _HARMLESS_WRAPPERS:
            raise InputError(
                f"the wrapper {type(env).__name__} may change the model; pass env.unwrapped to leave it out"
            )
        env = env.env
    if not isinstance(table := getattr(env, "P", None), Mapping):
        raise InputError("the environment has no transition table `P`; FrozenLake, CliffWalking and Taxi do")
    if getattr(env, "fickle_passenger", False):
        raise InputError("Taxi's fickle passenger is not in its table `P`, so the model would be wrong")
    cells = [
        (int(s), int(a), int(t), p, r, bool(end)) for s in table for a in table[s] for p, t, r, end in table[s][a] if p
    ]
    starts = np.flatnonzero(getattr(env, "initial_state_distrib", [])).tolist()
    ends = {t for _, _, t, _, _, end in cells if end} - {t for _, _, t, _, _, end in cells if not end} - set(starts)
    rows = [(s, a, "done" if end and t not in ends else t, p, r) for s, a, t, p, r, end in cells if s not in ends]
    found: dict[str, Any] = {"states": sorted(map(int, table)), "start": starts[0] if len(starts) == 1 else None}
    return MDP(rows, **(found | options))


def to_gymnasium(model: MDP, start: State | None = None) -> Any:
    """An environment whose observations and actions are positions in its `states` and `actions`.

    Costs become negative rewards. An action that a state lacks acts as its first; `info["action_mask"]` marks them.
    """
    try:
        from exactmdp.formats.gym_environment import ModelEnvironment
    except ImportError:
        raise DependencyError("Gymnasium is not installed; install it with: pip install gymnasium") from None
    if model.is_game or model.symbols:
        raise InputError(
            "an environment has one agent and no symbols; give the symbols values, and drop the second player"
        )
    origin = model.start if start is None else start
    origins = list(model.columns.acting_index.values()) if origin is None else [model.index(origin)]
    if not origins or model.columns.terminal[origins[0]]:
        raise InputError("an environment must start in a state that has actions")
    return ModelEnvironment(model, origins)
