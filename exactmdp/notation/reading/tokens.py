"""Cut typed mathematics, plain or LaTeX, into tokens."""

import re
import unicodedata
from typing import NamedTuple

from exactmdp.errors import InputError
from exactmdp.notation.names import quoted
from exactmdp.notation.reading.numerals import NUMERAL
from exactmdp.notation.symbols import GREEK

_LETTERS = {name: letter for letter, name in GREEK.items()} | {"varepsilon": "ε", "varphi": "φ"}
_COMMANDS = _LETTERS | {
    "cdot": "*", "times": "*", "ast": "*", "star": "*", "div": "/", "infty": "∞", "approx": "≈", "quad": " ",
    "left": "", "right": "", "big": "", "bigl": "", "bigr": "", "Big": "", "dfrac": r"\frac", "tfrac": r"\frac",
}  # fmt: skip
_SIGNS = str.maketrans("−–‐‑×·⋅∙∗÷⁄∕", "----*****///")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_GREEK = "".join(GREEK)
_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<mixed>[0-9]+\s+[0-9]+\s*/\s*[0-9]+(?![0-9.]))
      | (?P<number>{NUMERAL})
      | (?P<name>[{_GREEK}](?:_[^\W{_GREEK}]+|[0-9]+)?|[^\W\d_{_GREEK}][^\W{_GREEK}]*)
      | (?P<sign>\*\*|\\frac|\\sqrt|[-+*/^%,√()\[\]{{}}])
    )""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # "mixed", "number", "name", "end", or the sign itself
    text: str
    start: int


def plain(text: str) -> str:
    """The text with Unicode and LaTeX spellings of the same thing made one."""
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda raised: f"^({raised[0].translate(_RAISED)})", text)
    text = re.sub("[₀-₉]+", r"_\g<0>", text)
    text = re.sub("[¼-¾⅐-⅞]", lambda c: r"\frac{" + unicodedata.normalize("NFKC", c[0]).replace("⁄", "}{") + "}", text)
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).replace("\u200b", "").strip()
    if wrapped := re.fullmatch(r"\$\$?([^$]*)\$\$?|\\[(\[](.*)\\[)\]]", text):
        text = wrapped[1] or wrapped[2] or ""
    text = re.sub(r"\\(?:text|mathrm|mathit|operatorname)\{([^{}]*)\}", r"\1", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda command: _COMMANDS.get(command[1], command[0]), text)
    text = re.sub(r"\\[,;:! ]", " ", text).replace(r"\%", "%").replace("{,}", ",").replace(r"\_", "_")
    text = re.sub(r"_\{(\w+)\}", r"_\1", text)
    return re.sub(r"\\frac\s*([0-9])\s*([0-9])", r"\\frac{\1}{\2}", text).strip()


def tokens(text: str) -> list[Token]:
    found, position = [], 0
    while position < len(text):
        if not (match := _TOKEN.match(text, position)):
            raise InputError(f"{quoted(text[position:].lstrip()[:12])} is not part of a number or an expression")
        kind = str(match.lastgroup)
        word = match[kind]
        found.append(Token(word.replace("**", "^") if kind == "sign" else kind, word, match.start(kind)))
        position = match.end()
    return [*found, Token("end", "", len(text))]
