"""Write a model in the PRISM language, with exact fractions."""

import json

import sympy

from exactmdp.algebra.ring import Ring
from exactmdp.errors import InputError
from exactmdp.model.mdp import MDP
from exactmdp.notation.names import label
from exactmdp.notation.reading.numbers import Number
from exactmdp.notation.writing.plain import readable, sympy_syntax
from exactmdp.planning import settings


def to_prism(model: MDP, gamma: Number | None = None) -> str:
    """State `s` is the position in `model.states`, and every state is initial.

    PRISM has no discount. Given one, each step goes on with probability γ and otherwise ends, so that the total
    reward until "end" is the discounted value.
    """
    if model.is_game:
        raise InputError("a PRISM MDP cannot hold both maximising and minimising states")
    discount = sympy.S.One if gamma is None and model.gamma is None else settings.discount(model, gamma)
    columns, stop = model.columns, len(model.states)
    ring = Ring([*columns.numbers, discount])
    if odd := [atom for atom in ring.atoms if not atom.is_Symbol]:
        raise InputError(f"PRISM cannot hold the irrational number {readable(odd[0])}")
    constants = {
        symbol: f"p_{symbol.name}" if symbol.name.isascii() and symbol.name.isidentifier() else f"p{i}"
        for i, symbol in enumerate(ring.atoms)
    }

    def written(value: sympy.Expr) -> str:
        if value.is_Rational:  # as reals, since PRISM's integers overflow
            parts = [sympy_syntax(sympy.Integer(n)) + ".0" * (abs(n) >= 2**31) for n in (value.p, value.q)]
            return parts[0] if value.q == 1 else "/".join(parts)
        if value.is_Pow:
            product = "*".join([f"({written(value.base)})"] * abs(int(value.exp)))
            return product if value.exp > 0 else f"1/({product})"
        return constants.get(value) or (" + " if value.is_Add else "*").join(
            f"({written(part)})" for part in value.args
        )

    commands, rewards = [], []
    for position, state in enumerate(model.states):
        commands.append(f"  // {json.dumps(label(state))}")
        for number, choice in enumerate(columns.choices(position)):
            outcomes = list(columns.of_choice(choice))
            moves = [(discount * p, columns.state_index[target]) for *_, target, p, _ in outcomes] + [
                (1 - discount, stop)
            ]
            update = " + ".join(f"{written(p)}:(s'={target})" for p, target in moves if p != 0)
            commands.append(f"  [a{number}] s={position} -> {update}; // {json.dumps(label(columns.actions[choice]))}")
            rewards.append(f"  [a{number}] s={position} : {written(sympy.Add(*(p * r for *_, p, r in outcomes)))};")
    ends = [f"s={model.index(state)}" for state in model.terminal] + [f"s={stop}"]
    return "\n".join(
        [
            f'// The values are R{"min" if model.costs else "max"}=? [F "end"].',
            "mdp",
            *(f"const double {name};" for name in constants.values()),
            "module model",
            f"  s : [0..{stop}];",
            *commands,
            *(f"  [] {end} -> true;" for end in ends),
            "endmodule",
            "init true endinit",
            f'label "end" = {" | ".join(ends)};',
            *([] if model.start is None else [f'label "start" = s={model.index(model.start)};']),
            'rewards "reward"',
            *rewards,
            "endrewards\n",
        ]
    )
