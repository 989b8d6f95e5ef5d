"""A model as a networkx graph that nobody can change."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NoReturn

import networkx as nx

from exactmdp.algebra.matrix import owners
from exactmdp.model.outcomes import Outcomes, State


class _ReadOnly(dict[str, Any]):
    """`networkx.freeze` alone leaves the data on nodes and edges writable."""

    def _refuse(self, *args: Any, **options: Any) -> NoReturn:
        raise TypeError("a model's graph cannot be changed; change graph.copy() and pass it to from_networkx")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return _ReadOnly, (dict(self),)

    def __deepcopy__(self, memo: Any) -> dict[str, Any]:
        return dict(self)


def frozen_graph(outcomes: Outcomes, players: list[str], settings: Mapping[str, Any]) -> nx.MultiDiGraph:
    states, numbers = outcomes.states, outcomes.numbers
    successors: list[dict[State, Any]] = [{} for _ in states]
    predecessors: list[dict[State, Any]] = [{} for _ in states]
    choice = owners(outcomes.outcome_starts)
    source = outcomes.owner[choice]
    real = ~outcomes.terminal[source]
    shared: dict[Any, _ReadOnly] = {}  # edges that carry the same data share it
    columns = (source, choice, outcomes.targets, outcomes.probabilities, outcomes.rewards)
    for s, c, t, p, r in zip(*(column[real].tolist() for column in columns), strict=True):
        action = outcomes.actions[c]
        if (data := shared.get(key := (action, type(action), p, r))) is None:
            data = shared[key] = _ReadOnly(action=action, probability=numbers[p], reward=numbers[r])
        if (parallel := successors[s].get(states[t])) is None:
            successors[s][states[t]] = predecessors[t][states[s]] = {0: data}
        else:
            parallel[len(parallel)] = data
    graph = nx.MultiDiGraph()
    graph.graph = _ReadOnly(settings)
    offers = (
        () if end else outcomes.actions[low:high]
        for end, (low, high) in zip(outcomes.terminal.tolist(), pairwise(outcomes.choice_starts.tolist()), strict=True)
    )
    nodes = (
        _ReadOnly(actions=offer, terminal=not offer, player=player)
        for offer, player in zip(offers, players, strict=True)
    )
    graph._node = dict(zip(states, nodes, strict=True))
    graph._succ = dict(zip(states, successors, strict=True))
    graph._pred = dict(zip(states, predecessors, strict=True))
    return nx.freeze(graph)
