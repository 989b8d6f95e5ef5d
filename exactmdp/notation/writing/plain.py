"""Mathematics as plain text: for people to read, and in sympy's syntax for programs."""

import itertools
import re

import sympy

from exactmdp.notation.names import printable
from exactmdp.notation.symbols import GREEK
from exactmdp.notation.writing.typesetter import Typesetter

LETTERS = {name: letter for letter, name in GREEK.items()}


class _Readable(Typesetter):
    def digits(self, text: str) -> str:
        return text

    def letter(self, name: str) -> str:
        return LETTERS.get(name) or printable(name)

    def name(self, text: str) -> str:
        return printable(text)

    def sign(self, text: str) -> str:
        return "oo" if text == "∞" else text

    def fraction(self, above: str, below: str, loose_above: bool, loose_below: bool) -> str:
        return f"{f'({above})' if loose_above else above}/{f'({below})' if loose_below else below}"

    def script(self, base: str, mark: str, script: str) -> str:
        if mark == "*":
            return f"{base}*"
        return f"{base}{mark}{script}" if re.fullmatch(r"\w+'?", script) else f"{base}{mark}({script})"

    def square_root(self, radicand: str) -> str:
        return f"√{radicand}" if radicand.isdigit() else f"√({radicand})"

    def product(self, factors: list[str]) -> str:
        text = factors[0]
        for before, factor in itertools.pairwise(factors):
            short = re.fullmatch(r"[^\W\d_eE](\^\d+)?|√\d+", factor)
            touching = (before.isdigit() or before in GREEK or before.endswith(")")) and (
                factor.startswith("(") or (short and (before.isdigit() or factor[0] in GREEK))
            )
            text += factor if touching else f"·{factor}"
        return text


class _SympySyntax(_Readable):
    shortens = False

    def letter(self, name: str) -> str:
        return name

    def script(self, base: str, mark: str, script: str) -> str:
        return f"{base}**{script}" if script.isdigit() else f"{base}**({script})"

    def square_root(self, radicand: str) -> str:
        return f"sqrt({radicand})"

    def product(self, factors: list[str]) -> str:
        return "*".join(factors)

    def call(self, function: str, arguments: list[str]) -> str:
        return f"{function}({', '.join(arguments)})"

    def other(self, value: sympy.Basic) -> str:
        if isinstance(value, sympy.Piecewise):
            return self.call("Piecewise", [self.call("", [self(part), self(where)]) for part, where in value.args])
        if isinstance(value, sympy.And):
            return " & ".join(f"({self(part)})" for part in sympy.ordered(value.args))
        if value.is_Relational:
            named = value.rel_op in ("==", "!=")
            sides = [self(value.lhs), self(value.rhs)]
            return (
                self.call("Eq" if value.rel_op == "==" else "Ne", sides) if named else f" {value.rel_op} ".join(sides)
            )
        if isinstance(value, sympy.Interval):
            return self.call("Interval", [self(argument) for argument in value.args])
        return super().other(value)


readable = _Readable()
sympy_syntax = _SympySyntax()
