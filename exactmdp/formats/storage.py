"""Load and save by a file's extension."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sympy

from exactmdp import files
from exactmdp.errors import ExactMDPError, InputError, located
from exactmdp.files import PathLike
from exactmdp.formats.model_table import model_from_lines, model_rows
from exactmdp.formats.model_yaml import model_from_yaml
from exactmdp.formats.prism import to_prism
from exactmdp.formats.tables import Lines, csv_lines, is_header, sheet
from exactmdp.formats.workbooks import workbook, workbook_lines
from exactmdp.formats.yaml_writer import model_yaml
from exactmdp.model.dead_ends import respellings
from exactmdp.model.episodes import Step, as_step
from exactmdp.model.mdp import MDP
from exactmdp.model.policy import Policy
from exactmdp.model.spelling import typed_choice, typed_state
from exactmdp.notation.names import printable, quoted
from exactmdp.notation.reading.numbers import number
from exactmdp.notation.reading.statements import content_lines, statement
from exactmdp.notation.writing.sheet import csv_text

_YAML, _PRISM = (".yaml", ".yml"), (".prism", ".nm")
_MOST_YAML_BYTES = 32 * 2**20


@contextmanager
def _reading(path: PathLike) -> Iterator[str]:
    with located(printable(str(path))):
        yield Path(path).suffix.lower()


def _lines(path: PathLike, suffix: str) -> Lines:
    if suffix in (".xls", ".ods", ".numbers", ".json", *_PRISM):
        raise InputError(f"{suffix} files cannot be read; the formats are .csv, .tsv, .txt, .xlsx and .yaml")
    return (
        workbook_lines(files.read_bytes(path), is_header)
        if suffix in (".xlsx", ".xlsm")
        else csv_lines(files.read_text(path))
    )


def load(path: PathLike) -> MDP:
    """A model from a YAML file, an Excel workbook, or a table in text."""
    with _reading(path) as suffix:
        return (
            model_from_yaml(files.read_text(path, _MOST_YAML_BYTES))
            if suffix in _YAML
            else model_from_lines(_lines(path, suffix))
        )


def save(model: MDP, path: PathLike) -> None:
    """Write .yaml, .csv or .xlsx, which load again as an equal model, or .prism."""
    suffix = Path(path).suffix.lower()
    content: str | bytes
    with located(f"cannot save {printable(str(path))}"):
        if suffix in _PRISM:
            content = to_prism(model)
        elif suffix in (".csv", ".xlsx", *_YAML):
            content = _checked(model, suffix)
        else:
            raise InputError("the formats are .yaml, .csv, .xlsx and .prism")
    files.write(path, content)


def _checked(model: MDP, suffix: str) -> str | bytes:
    """The file's content, once it is known to read back as the same model."""
    content = model_yaml(model) if suffix in _YAML else (workbook if suffix == ".xlsx" else csv_text)(model_rows(model))
    try:
        if isinstance(content, bytes):
            copy = model_from_lines(workbook_lines(content, is_header))
        else:
            copy = model_from_yaml(content) if suffix in _YAML else model_from_lines(csv_lines(content))
    except ExactMDPError as error:
        raise InputError(f"the format cannot hold this model; reading it back fails at {error}") from None
    if copy != model:
        kept = {*copy.states, *copy.columns.actions, *copy.free().columns.numbers}
        parts = (*model.states, *model.columns.actions, *model.free().columns.numbers)
        lost = next((quoted(part) for part in parts if part not in kept), "this model")
        raise InputError(f"the format cannot hold {lost} as it is")
    return content


def load_policy(path: PathLike, model: MDP) -> dict[Any, Any]:
    """A table with the columns state, action and, for a stochastic policy, probability."""
    with _reading(path) as suffix:
        table = sheet(_lines(path, suffix), ["state", "action"], ["probability"])
        policy: dict[Any, dict[Any, Any]] = {}
        for row, (name, action) in enumerate(zip(table.columns["state"], table.columns["action"], strict=True)):
            with located(f"line {table.lines[row]}"):
                if not model.actions(state := model.state_names.find(name)) and action.lower() in ("", "-", "terminal"):
                    continue
            table.require_filled(table.columns, [row])
            with located(f"line {table.lines[row]}"):
                action, shares = model.columns.actions[model.choice(state, action)], policy.setdefault(state, {})
                if action in shares or (shares and "probability" not in table.columns):
                    raise InputError(f"state {quoted(state)} is listed twice")
                shares[action] = table.columns["probability"][row] if "probability" in table.columns else 1
                number(shares[action])
        return dict(Policy(model, policy))


def load_episodes(path: PathLike, model: MDP | None = None) -> list[list[Step]]:
    """A table with the columns episode, state, action, reward and next_state."""
    with _reading(path) as suffix:
        names = ["episode", "state", "action", "reward", "next_state"]
        table = sheet(
            _lines(path, suffix), [*names[:3], "reward|cost" if model and model.costs else "reward", names[4]]
        )
        names[3] = "reward" if "reward" in table.columns else "cost"
        table.require_filled(names, range(len(table.lines)))
        for column in ("state", "action") if model is None else ():
            cells = table.columns[column]
            for name, other in respellings(reversed(dict.fromkeys(cells)), dict.fromkeys(cells)):
                raise InputError(
                    f"line {table.lines[cells.index(name)]}: {quoted(name)} looks like a slip for {quoted(other)}; "
                    "correct it, or give the model"
                )
        episodes: dict[str, list[Step]] = {}
        for line, episode, *step in zip(table.lines, *(table.columns[name] for name in names), strict=True):
            with located(f"line {line}"):
                if episode in episodes and episode != next(reversed(episodes)):
                    raise InputError(f"episode {quoted(episode)} goes on after another began; keep its rows together")
                episodes.setdefault(episode, []).append(as_step(step, model))
        if not episodes:
            raise InputError("the table has no steps")
        return list(episodes.values())


def load_table(path: PathLike, model: MDP | None = None) -> dict[Any, sympy.Expr]:
    """Initial or final values, one a line: `Q(cool, fast) = 3` or `V(cool) = 8`."""
    with _reading(path):
        table: dict[Any, sympy.Expr] = {}
        for line, text in content_lines(files.read_text(path)):
            with located(f"line {line}"):
                said = statement(text)
                if said.kind not in ("V", "Q") or not said.arguments or not said.right:
                    raise InputError("expected Q(state, action) = number, or V(state) = number")
                if (key := _key(said.kind, said.arguments, model)) in table:
                    raise InputError(f"{quoted(key)} is listed twice")
                table[key] = number(said.right)
        return table


def _key(kind: str, arguments: str, model: MDP | None) -> Any:
    if kind == "V":
        return typed_state(model, arguments) if model else arguments
    state, _, action = (part.strip() for part in arguments.rpartition(","))
    if model is None:
        return state, action
    ends = [end for end in model.state_names.matches(state) if not model.actions(end)]
    return ends[0] if ends else typed_choice(model, arguments)
