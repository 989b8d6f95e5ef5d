"""Write the YAML format for models."""

from collections.abc import Hashable, Iterable, Sequence
from numbers import Integral

import sympy
import yaml

from exactmdp.errors import InputError
from exactmdp.formats.model_yaml import VERSION
from exactmdp.formats.yaml_tree import INTEGER, TEXT
from exactmdp.model.mdp import MDP
from exactmdp.model.outcomes import Outcome
from exactmdp.notation.writing.plain import sympy_syntax


def model_yaml(model: MDP) -> str:
    free, word = model.free(), "cost" if model.costs else "reward"
    top: list[tuple[Hashable, yaml.Node]] = [("version", _name(str(VERSION)))]
    if free.gamma is not None:
        top.append(("gamma", _number(free.gamma)))
    if model.start is not None:
        top.append(("start", _name(model.start)))
    if model.parameters:
        top.append(
            ("parameters", _mapping((symbol.name, _number(value)) for symbol, value in model.parameters.items()))
        )
    if model.is_game:
        top.append(("minimisers", _name(model.minimisers)))

    def actions(state: Hashable) -> yaml.Node:
        offered = [(action, _outcomes(free.outcomes(state, action), word)) for action in free.actions(state)]
        return _mapping(offered, inline=False) if offered else _name("terminal")

    top.append(("states", _mapping(((state, actions(state)) for state in free.states), inline=False)))
    return str(yaml.serialize(_mapping(top, inline=False), Dumper=yaml.BaseDumper, allow_unicode=True, width=2**30))


def _outcomes(outcomes: Sequence[Outcome], word: str) -> yaml.Node:
    if len({outcome.reward for outcome in outcomes}) == 1:
        to = (
            _mapping((o.next_state, _number(o.probability)) for o in outcomes)
            if outcomes[1:]
            else _name(outcomes[0].next_state)
        )
        return _mapping([("to", to), (word, _number(outcomes[0].reward))])
    each = [_mapping([("to", _name(t)), ("probability", _number(p)), (word, _number(r))]) for *_, t, p, r in outcomes]
    return yaml.SequenceNode(yaml.BaseDumper.DEFAULT_SEQUENCE_TAG, each)


def _mapping(entries: Iterable[tuple[Hashable, yaml.Node]], inline: bool = True) -> yaml.Node:
    return yaml.MappingNode(
        yaml.BaseDumper.DEFAULT_MAPPING_TAG, [(_name(key), node) for key, node in entries], flow_style=inline
    )


def _number(value: sympy.Expr) -> yaml.Node:
    return _name(sympy_syntax(value))


def _name(name: Hashable) -> yaml.Node:
    if isinstance(name, str):
        return yaml.ScalarNode(TEXT, str(name), style=None if name and name.isprintable() else '"')
    if isinstance(name, Integral):
        return yaml.ScalarNode(INTEGER, str(int(name)))
    if isinstance(name, tuple):
        return yaml.SequenceNode(yaml.BaseDumper.DEFAULT_SEQUENCE_TAG, [_name(part) for part in name], flow_style=True)
    raise InputError(
        f"YAML cannot hold the name {name!r}, only text, integers and tuples; save model.with_text_names()"
    )
