"""Find a model's states and actions in typed text, where commas may belong to the names."""

import re
from typing import Any

from exactmdp.errors import InputError
from exactmdp.model.mdp import MDP
from exactmdp.model.outcomes import Action, State
from exactmdp.notation.names import Names, quoted
from exactmdp.notation.reading.expressions import parse
from exactmdp.notation.reading.size import TRUSTING, Limits
from exactmdp.notation.reading.statements import untexted

_MOST_COMMAS = 20


def typed_state(model: MDP, text: str) -> State:
    return model.state_names.find(text if model.state_names.matches(text) else untexted(text))


def typed_action(model: MDP, state: State, text: str) -> Action:
    return model.columns.actions[model.choice(state, text if text in model.actions(state) else untexted(text))]


def typed_choice(model: MDP, text: str) -> tuple[State, Action]:
    """`state, action`."""
    cuts = [(text[: cut.start()].strip(), text[cut.end() :].strip()) for cut in re.finditer("[,;]", text)][
        :_MOST_COMMAS
    ]
    if not cuts:
        raise InputError(f"expected a state and an action, not {quoted(text)}")
    readings, errors = [], []
    for first, second in [cut for cut in cuts if model.state_names.matches(untexted(cut[0]))] or cuts[-1:]:
        try:
            readings.append((state := typed_state(model, first), typed_action(model, state, second)))
        except InputError as error:
            errors.append(error)
    if len(readings) > 1:
        raise InputError(f"{quoted(text)} fits several states and actions; put the state in brackets")
    if not readings:
        raise errors[-1]
    return readings[0]


def typed_pairs(model: MDP, text: str, marks: str = "=") -> list[tuple[State, str]]:
    """`state=something, state=something`, where either side may hold commas."""
    first, *middles = re.split(rf"\s*(?:{marks})\s*", text.strip())
    if not middles:
        raise InputError(f"expected STATE=..., not {quoted(text)}")
    states, rights = [typed_state(model, first)], []
    for middle in middles[:-1]:
        cuts = [(middle[: cut.start()].strip(), middle[cut.end() :].strip()) for cut in re.finditer("[,;]", middle)]
        if not cuts:
            raise InputError(f"a comma is missing in {quoted(middle)}")
        fitting = [cut for cut in cuts[:_MOST_COMMAS] if model.state_names.matches(untexted(cut[1]))] or cuts[:1]
        right, name = next((cut for cut in fitting if Names(model.actions(states[-1]), "").matches(cut[0])), fitting[0])
        rights.append(right)
        states.append(typed_state(model, name))
    if len(set(states)) < len(states):
        raise InputError(f"state {quoted(next(s for s in states if states.count(s) > 1))} is listed twice")
    return list(zip(states, [*rights, middles[-1].rstrip(",; ")], strict=True))


def typed_policy(model: MDP, text: str, limits: Limits = TRUSTING) -> dict[State, Any]:
    """`cool=fast,warm=slow` or `{cool: fast, warm: slow}`; a lottery is `cool=fast:1/3|slow:2/3`."""
    text = re.sub(r"^\\?\{(.*?)\\?\}$", r"\1", text.strip())
    policy: dict[State, Any] = {}
    for state, pick in typed_pairs(model, text, "=" if "=" in text else "->|→" if re.search("->|→", text) else ":"):
        if ":" in pick and not Names(model.actions(state), "").matches(pick):
            shares = [part.rpartition(":") for part in pick.split("|")]
            policy[state] = {
                typed_action(model, state, action.strip()): parse(share, limits) for action, _, share in shares
            }
        else:
            policy[state] = typed_action(model, state, pick)
    return policy


def typed_states(model: MDP, text: str) -> list[State]:
    """States between commas, or between semicolons where their names hold commas."""
    return [typed_state(model, name.strip()) for name in text.split(";" if ";" in text else ",")]
