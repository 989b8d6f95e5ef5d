"""Digits as people and spreadsheets write them: decimal commas, thousands marks, and dates that were fractions."""

import re

import sympy
from flint import fmpz

from exactmdp.algebra.express import rational
from exactmdp.errors import InputError, LimitError

NUMERAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_MONTH = (
    r"(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember|v)?\.?"
)
_DATE = re.compile(
    r"(?:\d{1,4}([/.])\d{1,2}\1\d{1,4}|\d{4}-\d\d?-\d\d?|\d\d?-\d\d?-\d{4}|0\d-\d\d-\d\d|\d\d-0\d-\d\d"
    rf"|\d\d?[-./ ]+{_MONTH}(?:[-./ ]+\d{{2,4}})?|{_MONTH}[-./ ]+\d{{1,4}}(?:, \d{{4}})?)(?:[ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_RUN = re.compile(r"(?<![\w.,])[0-9]+(?:[.,'’\u00a0\u202f\u2009][0-9]+| [0-9]{3}(?![0-9/]))+")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([.,'’ \u00a0\u202f\u2009])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_TWO_WAYS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")


def numeral(text: str, most_bits: int) -> sympy.Rational:
    """The value of text that matches `NUMERAL`."""
    mantissa, _, exponent = text.lower().partition("e")
    whole, _, places = mantissa.partition(".")
    if len(exponent) > 12 or 3.33 * (abs(shift := int(exponent or 0) - len(places)) + len(whole)) > most_bits:
        raise LimitError(f"the number is too large: the limit is {most_bits * 3 // 10:,} digits")
    return rational(fmpz(whole + places) * fmpz(10) ** max(shift, 0), fmpz(10) ** max(-shift, 0))


def refuse_date(text: str) -> None:
    if len(text) < 40 and _DATE.fullmatch(text):
        raise InputError(
            "this is a date; a spreadsheet makes one of a typed fraction such as 1/2. "
            "Format the cell as text and type it again, or type a decimal"
        )


def decimal_marks(text: str) -> set[str]:
    """The marks that the text uses, beyond doubt, before decimal places."""
    runs = (run for run in _RUN.findall(text) if not _TWO_WAYS.fullmatch(run))
    return {mark[1] for run in runs if (mark := re.fullmatch(r"[0-9]+([.,])[0-9]+", run))}


def with_points(text: str, decimal_comma: bool = False) -> str:
    """The text with a point before decimal places, and no marks between thousands.

    `decimal_comma` says that the text's surroundings write 0,5. That settles 1,250 and unsettles 1.250.
    """

    def plain(match: re.Match[str]) -> str:
        run = match[0]
        if _TWO_WAYS.fullmatch(run):
            if ("," in run) != decimal_comma:
                small = run.replace(",", ".").rstrip("0").rstrip(".")
                raise InputError(f"{run} could be {small} or {re.sub('[.,]', '', run)}; write the one that you mean")
        elif grouped := _GROUPED.fullmatch(run):
            return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
        if run.count(",") + run.count(".") > 1:
            raise InputError(f"{run[:30]} is not a number")
        return run.replace(",", ".")

    return _RUN.sub(plain, text)
