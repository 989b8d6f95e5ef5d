"""What `check` returns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from exactmdp.grading.answers import Mark
from exactmdp.grading.questions import Question
from exactmdp.model.policy import policy_data
from exactmdp.notation.writing.json import Name
from exactmdp.notation.writing.presentable import Presentable
from exactmdp.notation.writing.report import Block, heading, note
from exactmdp.notation.writing.text import as_text


@dataclass(frozen=True, repr=False, eq=False)
class Verdict(Presentable):
    """The judgement of one line. It is true unless the line is wrong or unreadable."""

    line: int
    claim: str
    verdict: Mark
    question: Question | None = None
    exact: Any = None  # a number; or the right actions, an optimal policy, or the breakpoints
    explanation: tuple[Block, ...] = ()
    slip: str | None = None
    follows: bool | None = None  # for a wrong step after an earlier one: whether it follows from the claims before it

    def __bool__(self) -> bool:
        return self.verdict not in ("wrong", "unreadable")

    def report(self) -> Iterator[Block]:
        claim = self.claim if len(self.claim) <= 100 else self.claim[:97] + "..."
        title = f"Line {self.line}: " * bool(self.line) + f"{claim} is {self.verdict}"
        yield heading(title)
        yield from self.explanation

    def data(self) -> dict[str, Any]:
        exact = self.exact
        if isinstance(exact, tuple):
            exact = Name(exact[0]) if exact else None
        return {
            "line": self.line,
            "claim": self.claim,
            "verdict": self.verdict,
            "exact": policy_data(exact) if isinstance(exact, Mapping) and not isinstance(exact, sympy.Basic) else exact,
            "explanation": as_text(self.explanation),
            "slip": self.slip,
            "follows": self.follows,
        }


@dataclass(frozen=True, repr=False, eq=False)
class Verdicts(Presentable):
    """One verdict for each claim. It is true if all of them are."""

    results: tuple[Verdict, ...]

    def __bool__(self) -> bool:
        return all(self.results)

    def __iter__(self) -> Iterator[Verdict]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, index: int) -> Verdict:
        return self.results[index]

    @property
    def first_bad_step(self) -> Verdict | None:
        """Among the claims about numbered sweeps, the earliest wrong one."""
        steps = [
            (q.index, v.line, v)
            for v in self
            if v.verdict == "wrong" and (q := v.question) and q.kind == "V" and q.index is not None
        ]
        return min(steps, key=lambda step: step[:2])[2] if steps else None

    def report(self) -> Iterator[Block]:
        for verdict in self:
            yield from verdict.report()
        yield heading(f"{sum(map(bool, self))} of {len(self)} right")
        if (first := self.first_bad_step) is not None:
            later = [verdict.follows for verdict in self if verdict.follows is not None and verdict is not first]
            rest = f" Of the {len(later)} wrong steps after it, {sum(later)} follow from it." * bool(later)
            yield note(f"The first bad step is on line {first.line}.{rest}")

    def data(self) -> dict[str, Any]:
        first = self.first_bad_step
        return {
            "results": [verdict.data() for verdict in self],
            "first_bad_step": None if first is None else first.line,
        }
