"""Mark a folder of submissions against one list of questions."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import sympy

from exactmdp import files
from exactmdp.algebra.decimals import decimal
from exactmdp.errors import ExactMDPError, InputError, located
from exactmdp.grading.checking import MOST_ANSWER_BYTES, claims_in, judge_for
from exactmdp.grading.judge import Claim, Judge
from exactmdp.grading.questions import Question
from exactmdp.grading.script import judged
from exactmdp.grading.verdicts import Verdicts
from exactmdp.model.mdp import MDP
from exactmdp.notation.names import printable
from exactmdp.notation.reading.numbers import Number, number
from exactmdp.notation.reading.statements import content_lines
from exactmdp.notation.writing.plain import readable
from exactmdp.notation.writing.presentable import Presentable
from exactmdp.notation.writing.report import Block, Table, heading, note
from exactmdp.notation.writing.sheet import csv_text
from exactmdp.progress import announce

_Asked = dict[Question, tuple[str, sympy.Expr]]  # each question's title and points
_MOST_TRIES, _MOST_STRAY_LINES = 3, 50
_WORST_FIRST = ("wrong", "unreadable", "truncated", "rounded", "exact")


@dataclass(frozen=True, repr=False, eq=False)
class Submission(Presentable):
    """One student's marks. The report is their feedback."""

    name: str
    marks: Mapping[str, str]  # for each question, its worst verdict or "missing"
    points: Mapping[str, sympy.Expr]
    out_of: sympy.Expr
    verdicts: Verdicts
    remarks: tuple[str, ...]

    @property
    def total(self) -> sympy.Expr:
        return sympy.Add(*self.points.values())

    def report(self) -> Iterator[Block]:
        yield heading(f"{self.name}: {_points(self.total)} of {_points(self.out_of)}")
        yield Table(
            ["question", "verdict", "points"], ([q, mark, _points(self.points[q])] for q, mark in self.marks.items())
        )
        yield from map(note, self.remarks)
        yield from self.verdicts.report() if len(self.verdicts) else ()

    def data(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "total": self.total,
            "marks": self.marks,
            "remarks": self.remarks,
        } | self.verdicts.data()


@dataclass(frozen=True, repr=False, eq=False)
class MarkSheet(Presentable):
    questions: Mapping[str, sympy.Expr]  # with their points
    submissions: tuple[Submission, ...]

    def report(self) -> Iterator[Block]:
        def counts(marks: Collection[str]) -> list[str]:
            return [str(sum(mark == kind for mark in marks)) for kind in ("wrong", "unreadable", "missing")]

        rows = (
            [s.name, f"{_points(s.total)} of {_points(s.out_of)}", *counts(s.marks.values())] for s in self.submissions
        )
        yield Table(["student", "total", "wrong", "unreadable", "missing"], rows)

    def data(self) -> dict[str, Any]:
        return {"questions": self.questions, "submissions": [submission.data() for submission in self.submissions]}

    def to_csv(self) -> str:
        header = [
            "student",
            "total",
            "out of",
            *(title for q in self.questions for title in (q, f"{q} verdict")),
            "remarks",
        ]
        rows = (
            [
                printable(s.name),
                _points(s.total),
                _points(s.out_of),
                *(cell for q, mark in s.marks.items() for cell in (_points(s.points[q]), mark)),
                " ".join(s.remarks[:3]),
            ]
            for s in self.submissions
        )
        return csv_text([header, *rows]).rstrip("\n")

    def save(self, folder: files.PathLike) -> None:
        """Write marks.csv, and feedback/NAME.txt for each student."""
        try:
            Path(folder, "feedback").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make {folder}: {error.strerror}") from None
        files.write(Path(folder, "marks.csv"), "\ufeff" + self.to_csv() + "\n")  # the mark tells Excel that it is UTF-8
        for submission in self.submissions:
            files.write(
                Path(folder, "feedback", os.fsdecode(os.fsencode(submission.name)[:250]) + ".txt"),
                submission.to_text() + "\n",
            )


def mark(
    model: MDP,
    questions: str | Iterable[str] | os.PathLike[str],
    folder: files.PathLike,
    gamma: Number | None = None,
    **options: Any,
) -> MarkSheet:
    """Mark each file, or each subfolder, in a folder. The options are those of `check`.

    A question is a line such as `V*(cool)` or, for 2 points, `V*(cool) [2]`. One that is answered several times
    earns its points once, and only if every answer is right.
    """
    judge = judge_for(model, gamma, **options)
    with located(printable(str(questions)) if isinstance(questions, os.PathLike) else "questions"):
        text = files.read_text(questions) if isinstance(questions, os.PathLike) else questions
        asked = _questions(judge, text if isinstance(text, str) else "\n".join(text))
    try:
        entries = sorted(entry for entry in Path(folder).iterdir() if not entry.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise InputError(f"cannot read the folder {printable(str(folder))}: {error.strerror}") from None
    entries = [
        e for e in entries if not (isinstance(questions, os.PathLike) and e.absolute() == Path(questions).absolute())
    ]
    if not entries:
        raise InputError(f"{printable(str(folder))} holds no submissions")
    stems = Counter(entry.stem.casefold() for entry in entries)
    submissions = []
    for done, entry in enumerate(entries):
        announce("Marking", done / len(entries))
        name = entry.name if entry.is_dir() or stems[entry.stem.casefold()] > 1 else entry.stem
        submissions.append(_marked(judge, asked, name, entry))
    return MarkSheet(dict(asked.values()), tuple(submissions))


def _questions(judge: Judge, text: str) -> _Asked:
    asked: _Asked = {}
    for line, content in content_lines(text):
        with located(f"line {line}"):
            weighted = re.fullmatch(r"(.*(?:[)?*=]|\s))\[([0-9./]+)\]", content)
            claim = judge.read(line, weighted[1].strip() if weighted else content)
            if claim.question is None or claim.question in asked:
                raise InputError(claim.problem or "this question is asked twice")
            judge.key.truth(claim.question)
            asked[claim.question] = readable(claim.question.formula), number(weighted[2] if weighted else 1)
    if not asked:
        raise InputError("there are no questions")
    return asked


def _marked(judge: Judge, asked: _Asked, name: str, entry: Path) -> Submission:
    remarks, claims = [], []
    for file in (
        sorted(f for f in entry.rglob("[!.]*") if not f.is_dir())
        if entry.is_dir() and not entry.is_symlink()
        else [entry]
    ):
        try:
            if file.is_symlink() or not file.is_file():  # a link could bring someone else's file into the feedback
                raise InputError("it is not an ordinary file")
            claims += claims_in(judge, files.read_text(file, MOST_ANSWER_BYTES))
        except ExactMDPError as error:
            remarks.append(f"{printable(file.name)} could not be read: {error}.")
    tries: dict[Question | None, list[Claim]] = {}
    for claim in claims:
        tries.setdefault(_as_asked(claim, asked), []).append(claim)
    for stray in tries.pop(None, [])[:_MOST_STRAY_LINES]:
        remarks.append(
            f"Line {stray.line} "
            + (f"is unreadable: {stray.problem}." if stray.problem else "answers nothing that was asked.")
        )
    distinct = {
        q: list({claim.said: replace(claim, question=q) for claim in found}.values()) for q, found in tries.items()
    }
    verdicts = judged(
        judge,
        sorted((claim for found in distinct.values() for claim in found[:_MOST_TRIES]), key=lambda claim: claim.line),
    )
    given: dict[Question | None, set[str]] = {}
    for verdict in verdicts:
        given.setdefault(verdict.question, set()).add(verdict.verdict)
    marks, points = {}, {}
    for question, (title, worth) in asked.items():
        marks[title] = next((kind for kind in _WORST_FIRST if kind in given.get(question, ())), "missing")
        if len(distinct.get(question, ())) > _MOST_TRIES:
            marks[title] = "wrong"
            remarks.append(f"{title} has more than {_MOST_TRIES} different answers.")
        points[title] = worth * int(marks[title] in _WORST_FIRST[2:])
    return Submission(name, marks, points, sympy.Add(*(worth for _, worth in asked.values())), verdicts, tuple(remarks))


def _as_asked(claim: Claim, asked: Collection[Question]) -> Question | None:
    """The question that a claim answers. V stands for V* where only that was asked."""
    options = (claim.question, replace(claim.question, optimal=True)) if claim.question else ()
    return next((question for question in options if question in asked), None)


def _points(value: sympy.Expr) -> str:
    return (decimal(value) or ("",))[0]
