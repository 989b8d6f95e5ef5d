"""Arrays in the layouts of pymdptoolbox, (A, S, S), and QuantEcon, (S, A, S)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from exactmdp.algebra.vector import Array
from exactmdp.errors import InputError, ModelError
from exactmdp.model.building import Row
from exactmdp.model.mdp import MDP
from exactmdp.model.outcomes import Action, State
from exactmdp.notation.names import quoted

_LAYOUTS = {"ass": "ASS", "pymdptoolbox": "ASS", "mdptoolbox": "ASS", "sas": "SAS", "quantecon": "SAS"}


@dataclass(frozen=True)
class Arrays:
    """`rewards` is (S, A). In QuantEcon's sparse form both arrays have a row for each pair of the two indices."""

    transitions: Any
    rewards: Array
    states: tuple[State, ...]
    actions: tuple[Action, ...]
    offered: Array  # (S, A): which actions each state really has
    s_indices: Array | None = None
    a_indices: Array | None = None


def _layout(name: str) -> str:
    if (layout := _LAYOUTS.get("".join(filter(str.isalpha, str(name))).lower())) is None:
        raise InputError(f'the layout is "pymdptoolbox" for (A, S, S) or "quantecon" for (S, A, S), not {quoted(name)}')
    return layout


def from_arrays(
    transitions: Any,
    rewards: Any,
    *,
    layout: str,
    s_indices: Sequence[int] | None = None,
    a_indices: Sequence[int] | None = None,
    **options: Any,
) -> MDP:
    """States and actions are numbered from 0. Rewards are (S,), (S, A), or shaped as the transitions are.

    A reward of -∞ marks a missing action. A list of sparse matrices stands for the first axis. With QuantEcon's
    `s_indices` and `a_indices`, both arrays have a row for each pair. `options` are those of `MDP`.

    >>> from_arrays([[[0.5, 0.5], [0, 1]]], [[1], [0]], layout="pymdptoolbox").probability(0, 0, 1)
    1/2
    """
    by_action, (shape, chances), (reward_shape, amounts) = (
        _layout(layout) == "ASS",
        _entries(transitions),
        _entries(rewards),
    )
    size = shape[-1] if shape else 0
    if s_indices is not None or a_indices is not None:
        pairs = [
            (int(s), int(a)) for s, a in zip(*(() if i is None else i for i in (s_indices, a_indices)), strict=False)
        ]
        if (
            by_action
            or shape != (len(set(pairs)), size)
            or reward_shape != shape[:1]
            or not all(0 <= s < size for s, _ in pairs)
        ):
            raise ModelError("in QuantEcon's pair form, transitions are (L, S), and rewards and both indices are (L,)")
        cells = [(*pairs[key[0]], key[1], p, amounts.get(key[:1], 0)) for key, p in chances.items()]
    else:
        if len(shape) != 3 or shape[1 if by_action else 0] != size:
            raise ModelError(f"the transitions have the shape {shape}, not {'(A, S, S)' if by_action else '(S, A, S)'}")
        if reward_shape not in ((size,), (size, shape[0 if by_action else 1]), shape):
            raise ModelError(f"the rewards have the shape {reward_shape}, not (S,), (S, A) or that of the transitions")
        cells = []
        for key, p in chances.items():
            state, action = key[1::-1] if by_action else key[:2]
            cells.append(
                (
                    state,
                    action,
                    key[2],
                    p,
                    amounts.get(key if len(reward_shape) == 3 else (state, action)[: len(reward_shape)], 0),
                )
            )
    ends = set(options.get("terminal") or ())
    rows: list[Row] = sorted(
        (cell for cell in cells if cell[4] != -np.inf and cell[0] not in ends), key=lambda cell: cell[:3]
    )
    return MDP(rows, states=range(size), **options)


def _entries(array: Any) -> tuple[tuple[int, ...], dict[tuple[int, ...], Any]]:
    """An array's shape, and its entries that are not zero, each in its own number type."""
    if hasattr(array, "tocoo"):
        sparse = array.tocoo(copy=True)
        sparse.sum_duplicates()
        return sparse.shape, dict(
            zip(zip(*(axis.tolist() for axis in sparse.coords), strict=True), sparse.data, strict=True)
        )
    if np.iterable(array) and hasattr(next(iter(array), None), "tocoo"):
        parts = [_entries(part) for part in array]
        if len({shape for shape, _ in parts}) > 1:
            raise ModelError("the sparse matrices differ in shape")
        return (len(parts), *parts[0][0]), {
            (i, *key): v for i, (_, entries) in enumerate(parts) for key, v in entries.items()
        }
    try:
        # Lists keep their own numbers: a float array would round large integers.
        arrays = isinstance(array, np.ndarray) or (
            np.iterable(array) and all(isinstance(part, np.ndarray) for part in array)
        )
        dense = np.atleast_1d(np.asarray(array, None if arrays else object))
    except ValueError:
        raise ModelError("the rows of an array differ in length") from None
    places = np.nonzero(dense != 0)
    return dense.shape, dict(zip(zip(*(axis.tolist() for axis in places), strict=True), dense[places], strict=True))


def to_arrays(model: MDP, *, layout: str, sparse: bool = False, exact: bool = False) -> Arrays:
    """Floats, or with `exact` dense arrays of sympy numbers. A terminal state stays where it is for nothing.

    pymdptoolbox has no missing actions, so there each is a copy of the state's first action.
    """
    by_action, columns = _layout(layout) == "ASS", model.columns
    if model.minimisers:
        raise InputError(
            "both layouts maximise, so they cannot hold costs or minimising states; negate the costs first"
        )
    if (model.symbols and not exact) or (exact and sparse):
        raise InputError("symbols need exact=True, and exact arrays are dense")
    actions = tuple(dict.fromkeys(action for _, action in columns.choice_index)) or (None,)
    size, place = len(model.states), {action: i for i, action in enumerate(actions)}
    choices = np.full((size, len(actions)), -1)
    for (state, action), choice in columns.choice_index.items():
        choices[columns.state_index[state], place[action]] = choice
    offered = choices >= 0
    filled = (
        np.ones_like(offered) if by_action else offered | (columns.terminal[:, None] & (np.arange(len(actions)) == 0))
    )
    choices = np.where(offered, choices, columns.choice_starts[:-1, None])
    kind, convert = (object, sympy.S) if exact else (float, float)
    rewards = np.full(offered.shape, convert(-sympy.oo), kind)

    def cells() -> Iterator[tuple[int, int, int, Any]]:
        for s, a in zip(*np.nonzero(filled), strict=True):
            outcomes = list(columns.of_choice(choices[s, a]))
            rewards[s, a] = convert(sum(p * r for *_, p, r in outcomes))
            yield from ((s, a, columns.state_index[t], convert(p)) for *_, t, p, _ in outcomes)

    s, a, t, p = (np.array(column) for column in zip(*cells(), strict=True))
    if not sparse:
        dense = np.full((size, len(actions), size), convert(sympy.S.Zero), kind)
        np.add.at(dense, (s, a, t), p)
        dense[(*np.nonzero(~filled), np.nonzero(~filled)[0])] = convert(
            sympy.S.One
        )  # QuantEcon wants a distribution even there
        return Arrays(dense.swapaxes(0, 1) if by_action else dense, rewards, model.states, actions, offered)
    from scipy.sparse import csr_matrix

    if by_action:
        matrices = [csr_matrix((p[a == i], (s[a == i], t[a == i])), (size, size)) for i in range(len(actions))]
        return Arrays(matrices, rewards, model.states, actions, offered)
    pair = (np.cumsum(filled) - 1).reshape(filled.shape)
    matrix = csr_matrix((p, (pair[s, a], t)), (int(filled.sum()), size))
    return Arrays(matrix, rewards[filled], model.states, actions, offered, *np.nonzero(filled))
