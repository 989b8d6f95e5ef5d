"""Lay out expressions and formulas once; a subclass supplies the spelling of each notation."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain

import sympy
from flint import fmpz

from exactmdp.notation.writing.formula import Formula, Part

_ITEM = re.compile(r"\{\}|<>|max|min|[0-9]+|[A-Za-z]'?|\s*[-+=<>≤≥≠≈←→,·/:∈]\s*|.")
_RUNS_ON = re.compile(r"(<\w+>)*(\d|\w\w)|\{?\\text")
_LONGEST_INTEGER, _MOST_TERMS = 40, 24


class Typesetter(ABC):
    shortens = True  # whether very long numbers and sums are cut in the middle

    @abstractmethod
    def digits(self, text: str) -> str: ...
    @abstractmethod
    def letter(self, name: str) -> str: ...
    @abstractmethod
    def name(self, text: str) -> str: ...
    @abstractmethod
    def sign(self, text: str) -> str: ...
    @abstractmethod
    def fraction(self, above: str, below: str, loose_above: bool, loose_below: bool) -> str: ...
    @abstractmethod
    def script(self, base: str, mark: str, script: str) -> str: ...
    @abstractmethod
    def square_root(self, radicand: str) -> str: ...

    def row(self, items: list[str]) -> str:
        return "".join(items)

    def product(self, factors: list[str]) -> str:
        """Side by side, but with a dot where digits or words would run together."""
        dotted = ([self.sign("·")] * bool(_RUNS_ON.match(factor)) + [factor] for factor in factors[1:])
        return self.row([factors[0], *chain.from_iterable(dotted)])

    def bracketed(self, inside: str, pair: str = "()") -> str:
        return self.row([self.sign(pair[0]), inside, self.sign(pair[1])])

    def __call__(self, part: Part) -> str:
        if isinstance(part, str):
            return self.name(part)
        if isinstance(part, Formula):
            return self._run(iter(_ITEM.findall(part.template)), iter(part.parts))
        return self.expression(part)

    def _run(self, items: Iterator[str], parts: Iterator[Part]) -> str:
        row: list[str] = []
        for item in items:
            if item in ")]":
                break
            if item == "*":
                row[-1] = self.script(row[-1], "*", self.sign("*"))
            elif item in "_^":
                row[-1] = self.script(row[-1], item, self._item(next(items), items, parts))
            else:
                row.append(self._item(item, items, parts))
        return self.row(row)

    def _item(self, item: str, items: Iterator[str], parts: Iterator[Part]) -> str:
        if item in ("{}", "<>"):
            part = next(parts)
            loose = item == "<>" and isinstance(part, sympy.Expr) and (part.is_Add or part.could_extract_minus_sign())
            return self.bracketed(self(part)) if loose else self(part)
        if item in "([":
            return self.bracketed(self._run(items, parts), "()" if item == "(" else "[]")
        if item.isdigit():
            return self.digits(item)
        if item.endswith("'"):
            return self.row([self.letter(item[0]), self.sign("'")])
        return self.letter(item) if len(item) == 1 and item.isalpha() and item != "Σ" else self.sign(item)

    def integer(self, value: int) -> str:
        text = str(fmpz(value))  # Python itself refuses to print more than 4,300 digits
        if self.shortens and len(text) > _LONGEST_INTEGER:
            count = self.name(f"[{len(text) - 16} digits]")
            return self.row([self.digits(text[:8]), self.sign("…"), count, self.sign("…"), self.digits(text[-8:])])
        return self.digits(text)

    def expression(self, value: sympy.Basic) -> str:
        if value.is_Symbol:
            return self.letter(value.name)
        if value.is_Add or value.is_Mul or value.is_Pow or value.is_Rational or value is -sympy.oo:
            return self._sum(sympy.Add.make_args(value))
        return self.sign("∞") if value is sympy.oo else self.other(value)

    def other(self, value: sympy.Basic) -> str:
        if isinstance(value, sympy.CRootOf):
            terms = [c * value.poly.gen**n for (n,), c in value.poly.terms()]
            return self.call("CRootOf", [self._sum(tuple(terms), ordered=True), self.integer(value.index)])
        if isinstance(value, sympy.Piecewise):
            cases = [
                self.row(
                    [
                        self(part),
                        *([self.name(" otherwise")] if where is sympy.true else [self.name(" if "), self(where)]),
                    ]
                )
                for part, where in value.args
            ]
            return self.separated(cases, "; ")
        if isinstance(value, sympy.And):
            return self.separated([self(part) for part in sympy.ordered(value.args)], ", ")
        if value.is_Relational:
            relation = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}.get(value.rel_op, value.rel_op)
            return self.row([self(value.lhs), self.sign(f" {relation} "), self(value.rhs)])
        if value.args:
            return self.call(type(value).__name__, [self(argument) for argument in sympy.ordered(value.args)])
        return self.name(str(value))

    def call(self, function: str, arguments: list[str]) -> str:
        head = self.sign(function.lower()) if function in ("Max", "Min") else self.name(function)
        return self.row([head, self.bracketed(self.separated(arguments, ", "))])

    def separated(self, items: list[str], mark: str) -> str:
        return self.row([piece for item in items for piece in (self.sign(mark), item)][1:])

    def _sum(self, terms: tuple[sympy.Expr, ...], ordered: bool = False) -> str:
        """Terms by rising degree, as in 1 - γ."""
        rising = list(terms) if ordered or len(terms) == 1 else sorted(terms, key=_degree)
        if self.shortens and len(rising) > _MOST_TERMS:
            rising[2:-1] = [None]
        row: list[str] = []
        for term in rising:
            if term is None:
                row += [self.sign(" + "), self.sign("…"), self.name(f"[{len(terms) - 3} terms]"), self.sign("…")]
                continue
            negative, text = self._term(term)
            row += [self.sign(" - " if negative else " + ")] if row else [self.sign("-")] * negative
            row.append(text)
        return self.row(row)

    def _term(self, term: sympy.Expr) -> tuple[bool, str]:
        if term is -sympy.oo:
            return True, self.sign("∞")
        coefficient, *factors = sympy.Mul.make_args(term)
        if not coefficient.is_Rational:
            coefficient, factors = sympy.S.One, [coefficient, *factors]
        above, below = ([self.integer(n)] if n != 1 else [] for n in (abs(coefficient.p), coefficient.q))
        for factor in sorted(factors, key=_place) if len(factors) > 1 else factors:
            base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
            if exponent.is_Rational and exponent.p < 0:
                below.append(self._power(base, -exponent))
            else:
                above.append(self._power(base, exponent))
        top = self.product(above) if above else self.digits("1")
        if not below:
            return coefficient.p < 0, top
        alone = [factor for factor in factors if factor.is_Add] if len(above) == 1 else []
        under = [f.base for f in factors if f.is_Pow and f.base.is_Add and f.exp == -1] if len(below) == 1 else []
        top, bottom = self(alone[0]) if alone else top, self(under[0]) if under else self.product(below)
        return coefficient.p < 0, self.fraction(top, bottom, bool(alone), bool(under) or len(below) > 1)

    def _power(self, base: sympy.Expr, exponent: sympy.Expr) -> str:
        text = self(base)
        if exponent is sympy.S.Half:
            return self.square_root(text)
        if base.is_Add or base.is_Mul or base.is_Pow or (base.is_Rational and (base.p < 0 or base.q > 1)):
            text = self.bracketed(text)
        return text if exponent is sympy.S.One else self.script(text, "^", self(exponent))


def _degree(term: sympy.Expr) -> tuple[int, int, list[str]]:
    powers = [factor.args if factor.is_Pow else (factor, sympy.S.One) for factor in sympy.Mul.make_args(term)]
    symbols = [(base.name, exponent.p) for base, exponent in powers if base.is_Symbol and exponent.is_Integer]
    others = sum(not base.is_Symbol and not (base.is_Rational and exponent == 1) for base, exponent in powers)
    return others, sum(n for _, n in symbols), [name for name, _ in symbols]


def _place(factor: sympy.Expr) -> tuple[bool, bool, int]:
    """Constants, then symbols, then sums from short to long."""
    base = factor.base if factor.is_Pow else factor
    return not base.is_Rational, not base.is_Symbol, len(base.args)
