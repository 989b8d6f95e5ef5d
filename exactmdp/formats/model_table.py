"""A model as a table with one outcome a row."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

from exactmdp.errors import InputError, ModelError
from exactmdp.formats.tables import Lines, Sheet, sheet
from exactmdp.model.dead_ends import respellings
from exactmdp.model.mdp import MDP
from exactmdp.notation import symbols
from exactmdp.notation.names import quoted
from exactmdp.notation.writing.plain import sympy_syntax

_COLUMNS = ("state", "action", "next_state", "probability")
_PLAYERS = {"max": 1, "maximise": 1, "maximize": 1, "min": -1, "minimise": -1, "minimize": -1}


def model_from_lines(lines: Lines) -> MDP:
    table = sheet(lines, [*_COLUMNS, "reward|cost"], ["player"])
    costs = "cost" in table.columns
    names = [*_COLUMNS, "cost" if costs else "reward"]
    states, actions, targets, probabilities, amounts = (table.columns[name] for name in names)
    is_outcome = [target != "" or probability != "" for target, probability in zip(targets, probabilities, strict=True)]
    declared: dict[str, dict[str, Any]] = {"terminal": {}, "start": {}, "parameter": {}}
    for row in (row for row, outcome in enumerate(is_outcome) if not outcome):
        kind, amount = actions[row].lower(), amounts[row]
        table.require_filled(names if kind not in declared else ["state", *names[4:] * (kind == "parameter")], [row])
        if kind != "parameter" and amount not in ("", "0"):
            raise InputError(f"{table.place(row)}: this row cannot pay {quoted(amount)}; pay it on entering the state")
        if (kind == "start" and declared[kind]) or (kind == "parameter" and states[row] in declared[kind]):
            raise InputError(f"{table.place(row)}: this is given twice")
        declared[kind][states[row]] = amount
    rows = list(compress(range(len(states)), is_outcome))
    table.require_filled(names, rows)
    minimisers = _minimisers(table, rows, costs)
    listed = (
        s for s, outcome, a in zip(states, is_outcome, actions, strict=True) if outcome or a.lower() == "terminal"
    )
    try:
        model = MDP(
            compress(zip(states, actions, targets, probabilities, amounts, strict=True), is_outcome),
            start=next(iter(declared["start"]), None),
            terminal=declared["terminal"] or None,
            costs=costs,
            minimisers=minimisers,
            parameters=declared["parameter"],
            states=listed,
        )
    except ModelError as error:
        raise error if error.row is None else ModelError(f"line {table.lines[rows[error.row]]}, {error}") from None
    _refuse_split_states(model, table)
    return model


def _refuse_split_states(model: MDP, table: Sheet) -> None:
    """A slip in the first column would quietly move an action to a new state, one that nothing leads to."""
    unreached = set(model.columns.acting_index).difference(table.columns["next_state"], [model.start])
    for state, other in respellings(sorted(unreached, key=model.index), model.states if unreached else ()):
        if set(model.actions(state)).isdisjoint(model.actions(other)):
            place = table.place(table.columns["state"].index(state))
            raise InputError(
                f"{place}: nothing leads to this state, and it looks like a slip for {quoted(other)}; "
                "correct it, or declare it the start"
            )


def _minimisers(table: Sheet, rows: list[int], costs: bool) -> list[str]:
    if not any(players := table.columns.get("player", [])):
        return []
    if costs:
        raise InputError("a player column goes with reward, not with cost")
    senses: dict[str, int] = {}
    for row in (row for row in rows if players[row]):
        if (sense := _PLAYERS.get(players[row].lower())) is None:
            raise InputError(f"{table.place(row)}: the player is max or min, not {quoted(players[row])}")
        if senses.setdefault(table.columns["state"][row], sense) != sense:
            raise InputError(f"{table.place(row)}: an earlier row gives this state to the other player")
    table.require_filled(["player"], (row for row in rows if table.columns["state"][row] not in senses))
    return [state for state, sense in senses.items() if sense < 0]


def model_rows(model: MDP) -> Iterator[list[str]]:
    free = model.free()
    for name in (name for pair in (*free.columns.choice_index, free.terminal) for name in pair):
        if not isinstance(name, str):
            raise InputError(
                f"a table cannot hold the name {name!r}, which is not text; save model.with_text_names(), or YAML"
            )
    blank = [""] * model.is_game
    yield [*_COLUMNS, "cost" if model.costs else "reward", *["player"] * model.is_game]
    written = {number: sympy_syntax(number) for number in free.columns.numbers}
    for position, state in enumerate(map(str, free.states)):
        player = ["max" if model.senses[position] > 0 else "min"] * model.is_game
        for choice in free.columns.choices(position):
            yield from (
                [state, str(a), str(t), written[p], written[r], *player]
                for _, a, t, p, r in free.columns.of_choice(choice)
            )
        if free.columns.terminal[position]:
            yield [state, "terminal", "", "", "", *blank]
    if model.start is not None:
        yield [str(model.start), "start", "", "", "", *blank]
    for symbol, value in ({symbols.gamma: free.gamma} | dict(model.parameters)).items():
        yield from [[symbol.name, "parameter", "", "", sympy_syntax(value), *blank]] if value is not None else []
