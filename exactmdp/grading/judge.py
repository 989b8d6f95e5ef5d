"""Read claims, and hold what is shared by everyone who is judged against one key."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from exactmdp.errors import ExactMDPError
from exactmdp.grading.actions import PolicyTrial
from exactmdp.grading.answers import Answer
from exactmdp.grading.key import Key
from exactmdp.grading.questions import Question
from exactmdp.grading.slips import slips
from exactmdp.model.building import as_put_in
from exactmdp.notation import symbols
from exactmdp.notation.reading.statements import statement


@dataclass(frozen=True)
class Claim:
    """`said` is the text after the equals sign, or an `Answer` or a `Policy` that was never text."""

    line: int
    text: str
    question: Question | None
    said: Any = None
    problem: str | None = None  # why the line cannot be read


class Judge:
    """`exact` accepts no rounding, and `decimals` none to fewer places."""

    def __init__(self, key: Key, exact: bool, decimals: int) -> None:
        self.key, self.exact, self.decimals = key, exact, decimals
        self.trial, self.slips, self.answer = PolicyTrial(key), cache(partial(slips, key)), cache(self._answer)
        self._meaning = cache(self._parsed)

    def read(self, line: int, text: str) -> Claim:
        return Claim(line, text, *self._meaning(text))

    def _parsed(self, text: str) -> tuple[Question | None, str | None, str | None]:
        try:
            said = statement(text)
            return self.key.canonical(Question.of(said, self.key.model)), said.right, None
        except ExactMDPError as error:
            return None, None, str(error)

    def _answer(self, text: str) -> Answer:
        """The answer, with the values of γ and the parameters put in if it is written in them."""
        answer, key = Answer.read(text), self.key
        return replace(answer, value=as_put_in(answer.value, {**key.model.parameters, symbols.gamma: key.gamma}))

    def answers(self, claim: Claim) -> list[Answer]:
        """The last of `a = b ≈ c`, after the one before it if that can be read."""
        if isinstance(claim.said, Answer):
            return [claim.said]
        *earlier, last = re.split(r"=|≈|\\approx", claim.said)
        found = [self.answer(last.strip())]
        with suppress(ExactMDPError):
            found[:0] = [self.answer(text.strip()) for text in earlier[-1:]]
        return found
