"""Assertions for autograders. The failure message is the explanation that `check` gives, and the options are its."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import sympy

from exactmdp.errors import ExactMDPError
from exactmdp.grading.answers import Answer
from exactmdp.grading.checking import check, judge_for
from exactmdp.grading.judge import Claim, Judge
from exactmdp.grading.questions import Question
from exactmdp.grading.script import judged
from exactmdp.grading.verdicts import Verdict
from exactmdp.learning.setups import flattened
from exactmdp.model.mdp import MDP
from exactmdp.model.policy import Policy, PolicyLike
from exactmdp.notation.reading.numbers import Number, number
from exactmdp.notation.writing.plain import readable
from exactmdp.notation.writing.text import as_text

__tracebackhide__ = True  # pytest then shows the autograder's own line


def assert_correct(model: MDP, answers: str | Iterable[str], gamma: Number | None = None, **options: Any) -> None:
    """Every statement, such as "V*(cool) = 3.5", is right."""
    _require(check(model, answers, gamma, **options))


def assert_values(model: MDP, values: Mapping[Any, Number], gamma: Number | None = None, **options: Any) -> None:
    """The table is V*, or given a `policy` its V, in every state that has actions."""
    states = [*model.columns.acting_index, *(state for state in model.terminal if state in values)]
    _assert_table(judge_for(model, gamma, **options), "V", {(state,): values.get(state) for state in states})


def assert_q_values(model: MDP, q: Mapping[Any, Any], gamma: Number | None = None, **options: Any) -> None:
    """The table, by (state, action) or nested, is Q*, or given a `policy` its Q."""
    flat = flattened(q)
    _assert_table(
        judge_for(model, gamma, **options), "Q", {pair: flat.get(pair) for pair in model.columns.choice_index}
    )


def assert_optimal(model: MDP, policy: PolicyLike, gamma: Number | None = None, **options: Any) -> None:
    """The policy earns V* from every state."""
    judge = judge_for(model, gamma, **options)
    try:
        claim = Claim(0, "The policy", Question("pi", True), Policy(model, policy))
    except ExactMDPError as error:
        raise AssertionError(str(error)) from None
    _require(judged(judge, [claim]))


def _assert_table(judge: Judge, kind: str, table: Mapping[tuple[Any, ...], Number | None]) -> None:
    claims = []
    for about, given in table.items():
        question = Question(kind, judge.key.policy is None and judge.key.learned is None, None, about)
        shown = readable(given) if isinstance(given, sympy.Expr) else "(missing)" if given is None else str(given)
        try:
            said: Any = given
            if given is not None and not isinstance(given, str):
                said = Answer(number(given, infinite=True))
                if (
                    isinstance(given, float | np.floating | Decimal)
                    and said.against(judge.key.truth(question)) != "exact"
                ):
                    said = str(given)  # then it is judged to the digits that it prints with
            claims.append(Claim(0, f"{readable(question.formula)} = {shown}", question, said))
        except ExactMDPError as error:
            claims.append(Claim(0, f"{readable(question.formula)} = {shown}", None, problem=str(error)))
    _require(judged(judge, claims))


def _require(verdicts: Iterable[Verdict]) -> None:
    if failed := [verdict for verdict in verdicts if not verdict]:
        raise AssertionError(as_text(block for verdict in failed[:10] for block in verdict.report()))
