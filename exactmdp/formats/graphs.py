"""Models from networkx graphs."""

from typing import Any

from exactmdp.errors import ModelError
from exactmdp.model.building import Row
from exactmdp.model.mdp import MDP
from exactmdp.notation.names import quoted


def from_networkx(graph: Any, **options: Any) -> MDP:
    """A model from a directed graph whose edges have `action`, `probability`, and `reward` or `cost`.

    Nodes may have `terminal`, `player` ("max" or "min") and `actions`, which orders them; the graph may have
    `start` and `gamma`. `options` are those of `MDP`, and come first.
    """
    if not graph.is_directed():
        raise ModelError("the graph must be directed")
    paid = "cost" if any("cost" in data for *_, data in graph.edges(data=True)) else "reward"
    rows: list[Row] = []
    for state, node in graph.nodes(data=True):
        if node.get("player", "max") not in ("max", "min"):
            raise ModelError(f"state {quoted(state)}: the player is max or min, not {quoted(node['player'])}")
        edges = []
        for _, target, data in graph.out_edges(state, data=True):
            missing = [name for name in ("action", "probability", paid) if name not in data]
            if missing or {"cost", "reward"} <= data.keys():
                problem = f"has no `{missing[0]}`" if missing else "has both a reward and a cost"
                raise ModelError(f"the edge from {quoted(state)} to {quoted(target)} {problem}")
            edges.append((state, data["action"], target, data["probability"], data[paid]))
        order = {action: position for position, action in enumerate(node.get("actions", ()))}
        rows += sorted(edges, key=lambda row: order.get(row[1], len(order)))
    found = {
        "states": graph.nodes,
        "costs": paid == "cost",
        "terminal": [state for state, end in graph.nodes(data="terminal") if end] or None,
        "minimisers": [state for state, player in graph.nodes(data="player") if player == "min"],
        "start": graph.graph.get("start"),
        "gamma": graph.graph.get("gamma"),
    }
    return MDP(rows, **(found | options))
