"""What a statement is about, in the model's own names."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from exactmdp.errors import InputError
from exactmdp.model.episodes import episode
from exactmdp.model.mdp import MDP
from exactmdp.model.spelling import typed_choice, typed_state
from exactmdp.notation.names import Names, quoted
from exactmdp.notation.reading.expressions import parse
from exactmdp.notation.reading.size import WARY
from exactmdp.notation.reading.statements import Statement
from exactmdp.notation.writing.formula import Formula, applied, formula, joined

_MOST_REWARDS = 200


@dataclass(frozen=True)
class Question:
    """`about` is a state, a state and an action, the rewards of a return, or nothing."""

    kind: str
    optimal: bool = False
    index: int | None = None
    about: tuple[Any, ...] = ()

    @classmethod
    def of(cls, said: Statement, model: MDP) -> Question:
        kind, text = said.kind, said.arguments
        about: tuple[Any, ...] = ()
        if not text:
            if kind in ("V", "Q", "bias"):
                raise InputError(f"{kind} needs a state{' and an action' * (kind == 'Q')} in brackets")
        elif kind == "G":
            about = _rewards(model, text)
        elif kind == "Q":
            about = typed_choice(model, text)
        elif kind.startswith("breakpoint"):
            raise InputError("write `breakpoint = 10/11`, or `breakpoint_2 = ...` for the second one")
        else:
            about = (typed_state(model, text),)
            if kind == "pi" and not model.actions(*about):
                raise InputError(f"{quoted(*about)} is terminal, so it has no action")
        if said.index is not None and (kind in ("gain", "bias", "breakpoints") or (kind == "pi" and not about)):
            raise InputError(f"{kind} takes no number here")
        return cls(kind, said.optimal or (kind == "pi" and said.index is not None), said.index, about)

    @property
    def formula(self) -> Formula:
        head = formula("{}", self.kind) if len(self.kind) > 2 else formula(self.kind.replace("pi", "π"))
        if self.index is not None:
            head = formula(f"{{}}_{self.index}", head)
        elif self.optimal:
            head = formula("{}*", head)
        if self.kind == "G" and self.about:
            return formula("{}({})", head, joined(", ", self.about))
        return formula("{}{}", head, applied("", *self.about)) if self.about else head


def _rewards(model: MDP, text: str) -> tuple[Any, ...]:
    """From a path such as `cool, fast, warm`, or from the rewards themselves."""
    parts = [part.strip() for part in re.split("->|→|;" if re.search("->|→|;", text) else ",", text)]
    if len(parts) > _MOST_REWARDS:
        raise InputError(f"a return lists at most {_MOST_REWARDS} items")
    first = model.state_names.matches(parts[0])
    if first and parts[1:] and Names(model.actions(first[0]), "action").matches(parts[1]):
        if all(re.fullmatch(r"[-+0-9./]+", part) for part in parts) and not re.search("->|→", text):
            raise InputError("this could be a path or a list of rewards; write a path with ->, or rewards as 1.0")
        return tuple(step.reward for step in episode(model, parts))
    if not all(re.fullmatch(r"[-+−]?[0-9./]{1,20}", part) for part in parts):
        raise InputError("a return lists plain rewards, or a path such as `cool, fast, warm`")
    return tuple(parse(part, WARY) for part in parts)
