"""One update of a table, written out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from exactmdp.learning.learner import Change, Learner
from exactmdp.model.episodes import Step
from exactmdp.notation.names import label
from exactmdp.notation.writing.formula import Formula, Part, applied, formula
from exactmdp.notation.writing.json import Name
from exactmdp.notation.writing.presentable import Presentable
from exactmdp.notation.writing.report import Block, Derivation


@dataclass(frozen=True, repr=False, eq=False)
class Update(Presentable):
    """new = (1 - α)·old + α·(reward + γ·ahead)."""

    step: Step
    alpha: sympy.Expr
    gamma: sympy.Expr
    old: sympy.Expr
    ahead: sympy.Expr
    new: sympy.Expr
    entry: Formula
    source: Part  # what `ahead` is

    @classmethod
    def of(cls, learner: Learner, change: Change) -> Update:
        setup, step = learner.setup, change.experience.step
        following, offered = label(step.next_state), setup.actions[step.next_state]
        source: Part
        if setup.method == "mc":
            source = formula("G'")
        elif not offered:
            source = sympy.S.Zero
        elif setup.method == "td":
            source = applied("V", following)
        elif setup.method == "sarsa":
            source = applied("Q", following, offered[change.experience.next_action or 0])
        elif setup.method == "q":
            source = formula(f"{'min' if step.next_state in setup.minimisers else 'max'}_a Q({{}}, a)", following)
        else:
            source = formula("Σ_a π(a|{}) Q({}, a)", following, following)
        entry = applied("Q", step.state, step.action) if setup.learns_q else applied("V", step.state)
        old, ahead, new = map(learner.numbers.value, (change.old, change.ahead, change.new))
        return cls(step, change.alpha, setup.gamma, old, ahead, new, entry, source)

    def report(self) -> Iterator[Block]:
        general = formula("(1 - α)·{} + α·(r + γ·{})", self.entry, self.source)
        numbers = (self.alpha, self.old, self.alpha, self.step.reward, self.gamma, self.ahead)
        yield Derivation(self.entry, [general, formula("(1 - <>)·<> + <>·({} + <>·<>)", *numbers), self.new], "←")

    def data(self) -> dict[str, Any]:
        return step_data(self.step) | {"alpha": self.alpha, "old": self.old, "ahead": self.ahead, "new": self.new}


def step_data(step: Step) -> dict[str, Any]:
    return {
        "state": Name(step.state),
        "action": Name(step.action),
        "reward": step.reward,
        "next_state": Name(step.next_state),
    }
