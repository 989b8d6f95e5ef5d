"""Reports as LaTeX. A fragment needs amsmath, amssymb and, for long tables, longtable."""

import re
from collections.abc import Iterable

from exactmdp.notation.names import printable
from exactmdp.notation.symbols import GREEK
from exactmdp.notation.writing.formula import Part
from exactmdp.notation.writing.plain import LETTERS
from exactmdp.notation.writing.report import Best, Block, Cell, Derivation, Heading, Table, with_decimal
from exactmdp.notation.writing.typesetter import Typesetter

_SIGNS = {
    "·": r"\cdot", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∞": r"\infty", "…": r"\ldots",
    "←": r"\leftarrow", "→": r"\rightarrow", "↑": r"\uparrow", "↓": r"\downarrow", "∈": r"\in", "★": r"\star",
    "×": r"\times", "√": r"\surd", "−": "-", "■": r"\blacksquare",
}  # fmt: skip
_MATH = _SIGNS | {"Σ": r"\textstyle\sum", "max": r"\max", "min": r"\min", "": r"\,", ";": r";\ "}
_TEXT = str.maketrans(
    {c: rf"\{c}" for c in "#$%&_{}"}
    | {c: rf"\ensuremath{{{command}}}" for c, command in _SIGNS.items()}
    | {letter: rf"\ensuremath{{\{name}}}" for letter, name in GREEK.items()}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}"}
    | {">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}", "'": r"\textquotesingle{}"}
    | {"`": r"\textasciigrave{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)
_ROWS_ON_A_PAGE = 24


def escaped(text: str) -> str:
    return re.sub(r"([-,])(?=\1)", r"\1{}", printable(text).translate(_TEXT))  # -- and ,, are ligatures


class _Latex(Typesetter):
    def digits(self, text: str) -> str:
        return text

    def letter(self, name: str) -> str:
        stem, _, index = name.partition("_")
        if stem and index:
            return f"{{{self.letter(stem)}_{{{self.name(index)}}}}}"
        if name in GREEK or name in LETTERS:
            return rf"\{GREEK.get(name, name)} "
        return name if len(name) == 1 and name.isascii() and name.isalpha() else rf"\textit{{{escaped(name)}}}"

    def name(self, text: str) -> str:
        return rf"\text{{{escaped(text)}}}"

    def sign(self, text: str) -> str:
        return f"{_MATH[text.strip()]} " if text.strip() in _MATH else text

    def bracketed(self, inside: str, pair: str = "()") -> str:
        if r"\frac" not in inside:
            return pair[0] + inside + pair[1]
        return rf"\bigl{pair[0]}{inside}\bigr{pair[1]}"  # \left and \right would forbid a line break

    def fraction(self, above: str, below: str, loose_above: bool, loose_below: bool) -> str:
        return rf"\frac{{{above}}}{{{below}}}"

    def script(self, base: str, mark: str, script: str) -> str:
        return f"{base}{'_' if mark == '_' else '^'}{{{script}}}"

    def square_root(self, radicand: str) -> str:
        return rf"\sqrt{{{radicand}}}"


latex = _Latex()


def inline(part: Part) -> str:
    return escaped(part) if isinstance(part, str) else f"${latex(part)}$"


def _cell(cell: Cell) -> str:
    return (
        rf"{{\bfseries\boldmath {_cell(cell.part)}}}~$\star$" if isinstance(cell, Best) else inline(with_decimal(cell))
    )


def _block(block: Block) -> str:
    if isinstance(block, Table):
        rows = [" & ".join(map(_cell, row)) + r" \\" for row in block.rows]
        kind = "longtable" if len(rows) > _ROWS_ON_A_PAGE else "tabular"
        header = " & ".join(map(inline, block.header)) + r" \\ \hline" + r" \endhead" * (kind == "longtable")
        table = "\n".join([rf"\begin{{{kind}}}{{{'l' * len(block.header)}}}", header, *rows, rf"\end{{{kind}}}"])
        return r"{\renewcommand{\arraystretch}{1.4}\noindent" + f"\n{table}}}"
    if isinstance(block, Derivation):
        subject = inline(block.subject)
        leads = [
            rf"{subject}~${latex.sign(block.relation)}$~",
            *[rf"\phantom{{{subject}}}~$=$~"] * (len(block.steps) - 1),
        ]
        lines = (
            rf"\noindent\hangindent=6em {lead}{_cell(step)}\par" for lead, step in zip(leads, block.steps, strict=True)
        )
        return "{\\raggedright\\setlength{\\parskip}{0.4ex}\\medskip\n" + "\n".join(lines) + "}"
    text = "".join(map(inline, block.parts))
    return (
        rf"\medskip\noindent{{\bfseries\boldmath {text}}}\nopagebreak"
        if isinstance(block, Heading)
        else rf"\noindent {text}"
    )


def as_latex(blocks: Iterable[Block], standalone: bool = False) -> str:
    body = "\n\n".join(map(_block, blocks))
    preamble = (
        r"\documentclass{article}\usepackage[margin=2cm]{geometry}\usepackage{longtable}\setlength{\parskip}{1ex}"
    )
    return document(preamble, body) if standalone else body


def document(preamble: str, body: str) -> str:
    """A whole file. LuaLaTeX and XeLaTeX set any script that has a font; pdfLaTeX shows the character's code."""
    foreign = sorted({ord(c) for c in body if ord(c) > 0x17E})
    fonts = ["Noto Sans CJK SC", "DejaVu Sans"] if any(code >= 0x2E80 for code in foreign) else ["DejaVu Sans"]
    return "\n".join(
        [
            preamble,
            r"\usepackage{amsmath,amssymb,iftex}",
            r"\ifPDFTeX\usepackage[T1]{fontenc}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}",
            *(rf"\DeclareUnicodeCharacter{{{code:04X}}}{{[U+{code:04X}]}}" for code in foreign),
            r"\else\usepackage{fontspec}",
            *(rf"\IfFontExistsTF{{{font}}}{{\setmainfont{{{font}}}}}{{}}" for font in reversed(fonts) if foreign),
            r"\fi",
            r"\begin{document}",
            body,
            r"\end{document}",
        ]
    )
