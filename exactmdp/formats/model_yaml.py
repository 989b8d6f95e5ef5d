"""Read the YAML format for models."""

from collections.abc import Hashable, Iterator
from typing import Any

from exactmdp.errors import ModelError, located
from exactmdp.formats.yaml_tree import Node, tree
from exactmdp.model.building import Row
from exactmdp.model.grid import grid_world
from exactmdp.model.mdp import MDP, discount_factor
from exactmdp.notation.names import quoted
from exactmdp.notation.reading.numbers import number

VERSION = 1
_FIELDS = ("version", "about", "source", "gamma", "start", "terminal", "parameters", "minimisers", "states", "grid")
_GRID_TEXTS = ("map", "step", "bump", "slip", "slip_to", "prize", "coordinates")


def model_from_yaml(text: str) -> MDP:
    root = tree(text)
    if (version := root.entries("a model").get("version")) and version.text("the version") != str(VERSION):
        problem = "upgrade exactmdp to read it" if version.text("").isdigit() else f"write `version: {VERSION}`"
        raise version.fault(
            f"the format version is {quoted(version.value)}, and this exactmdp reads version {VERSION}; {problem}"
        )
    fields = root.fields("a model", _FIELDS)
    options: dict[str, Any] = {}
    if node := fields.get("gamma"):
        given = node.text("gamma")
        with located(f"line {node.line}"):
            options["gamma"] = discount_factor(given)
    if node := fields.get("start"):
        options["start"] = node.name()
    if node := fields.get("minimisers"):
        options["minimisers"] = [item.name() for item in node.items()]
    if node := fields.get("parameters"):
        if "gamma" in fields and {"gamma", "γ"} & node.entries("parameters").keys():
            raise node.fault("gamma is given twice")
        options["parameters"] = {
            name: _number(n) for name, n in node.entries("parameters").items() if n.value is not None
        }
    if ("grid" in fields) == ("states" in fields) or ("grid" in fields and "terminal" in fields):
        raise root.fault("a model has either `states` with `terminal`, or a `grid`")
    if "grid" in fields:
        return _grid(fields["grid"], options)
    return _states(fields["states"], [item.name() for item in fields.get("terminal", Node(0, None)).items()], options)


def _number(node: Node) -> Any:
    text = node.text("a number")
    with located(f"line {node.line}"):
        return number(text)


def _states(states: Node, terminal: list[Hashable], options: dict[str, Any]) -> MDP:
    rows: list[Row] = []
    lines: list[int] = []
    paid: set[str] = set()
    for state, actions in states.entries("states").items():
        if actions.value == "terminal":
            terminal.append(state)
        elif not actions.value and state not in terminal:
            raise actions.fault(f"{quoted(state)} has no actions and is not declared terminal")
        for action, node in (
            actions.entries(f"the actions of {quoted(state)}").items()
            if actions.value not in ("terminal", None)
            else ()
        ):
            if not node.value:
                raise node.fault(f"state {quoted(state)}, action {quoted(action)}: it has no outcomes")
            for outcome in node.items():
                fields = outcome.fields(
                    "an outcome, such as {to: warm, reward: 2},", ("to", "probability", "reward", "cost")
                )
                paid |= fields.keys() & {"reward", "cost"}
                if len(paid) > 1 or ("cost" in paid and options.get("minimisers")):
                    raise outcome.fault("a model has either costs, or rewards and minimisers")
                amount = (fields.get("reward") or fields.get("cost") or Node(0, "0")).text("the reward")
                for line, target, probability in _targets(outcome, fields):
                    rows.append((state, action, target, probability, amount))
                    lines.append(line)
    try:
        return MDP(rows, terminal=terminal, costs="cost" in paid, states=states.value, **options)
    except ModelError as error:
        raise error if error.row is None else ModelError(f"line {lines[error.row]}, {error}") from None


def _targets(outcome: Node, fields: dict[str, Node]) -> Iterator[tuple[int, Hashable, str]]:
    if (to := fields.get("to")) is None:
        raise outcome.fault("an outcome needs `to`: the next state, or each next state with its probability")
    if not isinstance(to.value, dict):
        yield to.line, to.name(), fields.get("probability", Node(0, "1")).text("the probability")
    elif "probability" in fields or not to.value:
        raise outcome.fault("give the probabilities either under `to` or as `probability`")
    else:
        yield from (
            (node.line, target, node.text(f"the probability of {quoted(target)}")) for target, node in to.value.items()
        )


def _grid(grid: Node, options: dict[str, Any]) -> MDP:
    fields = grid.fields("a grid", (*_GRID_TEXTS, "prizes", "jumps"))
    if "map" not in fields:
        raise grid.fault("a grid needs a `map`")
    options |= {name: fields[name].text(name) for name in _GRID_TEXTS if name in fields}
    if node := fields.get("prizes"):
        options["prizes"] = {str(mark): _number(prize) for mark, prize in node.entries("prizes").items()}
    for mark, jump in fields["jumps"].entries("jumps").items() if "jumps" in fields else ():
        parts = jump.fields("a jump", ("to", "reward"))
        target = parts.get("to", Node(jump.line, None)).text("a jump's `to`")
        options.setdefault("jumps", {})[str(mark)] = target, _number(parts.get("reward", Node(0, "0")))
    with located(f"the grid on line {grid.line}"):
        return grid_world(**options)
