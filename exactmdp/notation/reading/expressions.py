"""The one parser for numbers and expressions. It runs nothing, and bounds its work."""

import re
from math import prod
from typing import Any

import sympy

from exactmdp.algebra.order import sign
from exactmdp.algebra.reals import roots
from exactmdp.algebra.ring import Ring
from exactmdp.errors import InputError, LimitError, located
from exactmdp.notation.names import quoted
from exactmdp.notation.reading.numerals import NUMERAL, numeral, refuse_date, with_points
from exactmdp.notation.reading.size import TRUSTING, Limits, bits_of
from exactmdp.notation.reading.tokens import Token, plain, tokens
from exactmdp.notation.symbols import symbol

_SIMPLE = re.compile(rf"(-?)({NUMERAL})(?:/([1-9][0-9]*))?")
_INFINITY = re.compile(r"([-+]?)\s*(?:oo|inf|infinity|∞)", re.IGNORECASE)
_NO_NUMBER = {"oo", "zoo", "inf", "infinity", "nan", "na", "null", "none", "true", "false"}
_FUNCTIONS = {"exp", "log", "ln", "sin", "cos", "tan", "abs", "max", "min", "floor", "ceil", "sum", "rational", "root"}
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_OPENS_FACTOR = {"mixed", "number", "name", "√", r"\frac", r"\sqrt", *_CLOSING}


def parse(text: str, limits: Limits = TRUSTING, *, infinite: bool = False, decimal_comma: bool = False) -> sympy.Expr:
    """Read a number or an expression exactly.

    >>> parse("10%"), parse("3 1/2"), parse(r"\\frac{7}{2}"), parse("2γ^2")
    (1/10, 7/2, 7/2, 2*gamma**2)
    """
    with located(f"cannot read {quoted(text)}"):
        if len(text) > limits.characters:
            raise LimitError(f"it is longer than the limit of {limits.characters:,} characters")
        if not decimal_comma and (simple := _SIMPLE.fullmatch(text)):
            value = numeral(simple[2], limits.bits)
            value = value / numeral(simple[3], limits.bits) if simple[3] else value
            return -value if simple[1] else value
        text = plain(text)
        if infinite and (endless := _INFINITY.fullmatch(text)):
            return -sympy.oo if endless[1] == "-" else sympy.oo
        if text.lower() in ("n/a", "tbd"):
            raise InputError("it stands for a missing number")
        refuse_date(text)
        return _Parser(text if "CRootOf" in text else with_points(text, decimal_comma), limits).whole()


class _Parser:
    def __init__(self, text: str, limits: Limits) -> None:
        self.text, self.limits, self.tokens = text, limits, tokens(text)
        if len(self.tokens) > limits.tokens:
            raise LimitError(f"it has more than the limit of {limits.tokens:,} parts")
        self.position = self.depth = 0
        self.symbols: set[sympy.Symbol] = set()
        self.roots: dict[Any, int] = {}

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self, *kinds: str) -> Token | None:
        if self.next.kind not in kinds:
            return None
        self.position += 1
        return self.tokens[self.position - 1]

    def expect(self, kind: str) -> None:
        if not self.take(kind):
            raise InputError(
                f"'{kind}' is missing" if self.next.kind == "end" else f"'{self.next.text[:20]}' is out of place"
            )

    def since(self, token: Token) -> str:
        return self.text[token.start : self.next.start].strip()[:200]

    def build(self, operation: Any, *operands: sympy.Expr) -> sympy.Expr:
        if len(operands) == 1:
            return operands[0]
        self.limits.check(operation(*operands, evaluate=False), len(self.symbols) + len(self.roots))
        return operation(*operands)

    def whole(self) -> sympy.Expr:
        value = self.sum()
        self.expect("end")
        if self.roots:  # deciding an equality with roots in it takes a multiple of its numbers' digits
            self.note_root(None, 1, bits_of(value) // 16)
        return value

    def sum(self) -> sympy.Expr:
        terms = [self.product()]
        while self.next.kind in "+-":
            terms.append(self.product())
        return self.build(sympy.Add, *terms)

    def product(self) -> sympy.Expr:
        first, factors = self.next, [self.power()]
        while True:
            if self.take("*"):
                factors.append(self.power())
            elif slash := self.take("/"):
                start = self.next
                factors.append(self.reciprocal(self.power(tight=True)))
                if self.next.kind in _OPENS_FACTOR:
                    above, below = self.text[first.start : slash.start].strip()[:200], self.since(start)
                    rest = self.rest_of_product()
                    raise _two_readings(f"({above}/{below})*{rest}", f"{above}/({below}*{rest})")
            elif self.next.kind in ("number", "mixed") and self.tokens[self.position - 1].kind not in ")]}":
                raise InputError(f"an operator is missing before '{self.next.text[:20]}'")
            elif self.next.kind in _OPENS_FACTOR:
                factors.append(self.power())
            else:
                return self.build(sympy.Mul, *factors)

    def rest_of_product(self) -> str:
        start = self.next
        while self.next.kind in _OPENS_FACTOR:
            self.power()
        return self.since(start)

    def power(self, tight: bool = False) -> sympy.Expr:
        """A signed power. Where it is `tight`, after / or ^, a mixed number or a percentage would read two ways."""
        self.depth += 1
        if self.depth > self.limits.nesting:
            raise LimitError(f"it is nested deeper than the limit of {self.limits.nesting}")
        if operator := self.take("+", "-"):
            value = self.power(tight) * (-1 if operator.kind == "-" else 1)
        else:
            value = self.numeric(tight) if self.next.kind in ("number", "mixed") else self.primary()
            if self.take("^"):
                value = self.raised(value, self.power(tight=True))
        self.depth -= 1
        return value

    def numeric(self, tight: bool) -> sympy.Expr:
        start = self.next
        self.position += 1
        if start.kind == "mixed":
            digits = re.findall("[0-9]+", start.text)
        else:
            fraction = self.tokens[self.position : self.position + 7]
            shape = [token.kind for token in fraction] == [r"\frac", "{", "number", "}", "{", "number", "}"]
            digits = [start.text, *(token.text for token in fraction[2::3] if shape)]
            if shape and all(map(str.isdigit, digits)):
                self.position += 7
            else:
                digits = digits[:1]
        value, *rest = (numeral(text, self.limits.bits) for text in digits)
        if rest:
            if tight or rest[0] >= rest[1] or self.next.kind in ("/", "^", *_OPENS_FACTOR):
                raise _two_readings("({} + {}/{})".format(*digits), "{}*{}/{}".format(*digits))
            value += rest[0] / rest[1]
        if self.take("%"):
            if tight:
                raise InputError("a percentage after / or ^ needs brackets")
            value /= 100
        return value

    def primary(self) -> sympy.Expr:
        if self.next.kind in _CLOSING:
            return self.group()
        if self.take(r"\frac"):
            return self.build(sympy.Mul, self.group(), self.reciprocal(self.group()))
        if self.take(r"\sqrt", "√"):
            return self.root()
        if not (name := self.take("name")):
            raise InputError("a number is missing" + (f" before '{self.next.text}'" if self.next.text else ""))
        if name.text.lower() == "sqrt":
            return self.root()
        if name.text == "CRootOf":
            return self.polynomial_root()
        if name.text.lower() in _NO_NUMBER:
            raise InputError(f"{name.text} is not a finite number")
        if name.text.lower() in _FUNCTIONS and self.next.kind in _CLOSING:
            raise InputError(f"the function {name.text} is not supported; there are sqrt and CRootOf")
        self.symbols.add(value := symbol(name.text))
        return value

    def group(self) -> sympy.Expr:
        if not (opening := self.take(*_CLOSING)):
            raise InputError("a bracket is missing")
        value = self.sum()
        self.expect(_CLOSING[opening.kind])
        return value

    def root(self) -> sympy.Expr:
        index = self.group() if self.next.kind == "[" else sympy.Integer(2)
        if self.next.kind in _CLOSING:
            return self.raised(self.group(), self.reciprocal(index))
        start = self.next
        value = self.raised(self.power(tight=True), self.reciprocal(index))
        if self.next.kind in _OPENS_FACTOR - {"√", r"\sqrt"}:
            under, rest = self.since(start), self.rest_of_product()
            raise _two_readings(f"sqrt({under})*{rest}", f"sqrt({under}*{rest})")
        return value

    def polynomial_root(self) -> sympy.Expr:
        self.expect("(")
        polynomial = self.sum()
        self.expect(",")
        index = self.sum()
        self.expect(")")
        ring = Ring([polynomial])
        above, below = ring.ratio(polynomial)
        if len(ring.atoms) != 1 or not ring.atoms[0].is_Symbol or below.degree() or not index.is_Integer:
            raise InputError("CRootOf takes a polynomial in one symbol and the number of a real root, from 0")
        self.note_root((polynomial, index), above.degree(), above.height_bits())
        # As in sympy, a repeated root is counted each time.
        found = sorted(root for factor, times in above.factor_squarefree()[1] for root in roots(factor) * times)
        if not 0 <= index < len(found):
            raise InputError(f"that polynomial has {len(found)} real roots, numbered from 0")
        return found[int(index)].expression()

    def note_root(self, key: Any, degree: int, bits: int) -> None:
        self.roots[key] = degree
        if prod(self.roots.values()) > self.limits.root_degree or bits > self.limits.root_bits:
            limits = f"total degree {self.limits.root_degree} and {self.limits.root_bits} bits"
            raise LimitError(f"its roots are too large: the limits are {limits}")

    def raised(self, base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
        if not exponent.is_Rational:
            raise InputError("an exponent must be a rational number")
        if exponent.q > 1:
            self.note_root((base, exponent.q), exponent.q, bits_of(base))
            if (known := sign(base)) == -1:
                raise InputError("a root of a negative number is not allowed")
            base = sympy.S.Zero if known == 0 else base
        if exponent < 0:
            base, exponent = self.reciprocal(base), -exponent
        return self.build(sympy.Pow, base, exponent)

    def reciprocal(self, value: sympy.Expr) -> sympy.Expr:
        if sign(value) == 0:
            raise InputError("it divides by zero")
        return 1 / value


def _two_readings(first: str, second: str) -> InputError:
    return InputError(f"it could mean {first} or {second}; write the one that you mean")
