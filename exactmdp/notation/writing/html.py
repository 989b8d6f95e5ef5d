"""Reports as HTML. Mathematics is MathML, which browsers and notebooks typeset with no script."""

from collections.abc import Iterable
from html import escape

from exactmdp.notation.names import printable
from exactmdp.notation.writing.formula import Part
from exactmdp.notation.writing.plain import LETTERS
from exactmdp.notation.writing.report import Best, Block, Cell, Derivation, Heading, Table, with_decimal
from exactmdp.notation.writing.text import OPTIMAL
from exactmdp.notation.writing.typesetter import Typesetter

_CELL = 'style="text-align:left;padding:0.25em 0.7em"'


class _MathML(Typesetter):
    def digits(self, text: str) -> str:
        return f"<mn>{text}</mn>"

    def letter(self, name: str) -> str:
        return f"<mi>{_text(LETTERS.get(name, name))}</mi>"

    def name(self, text: str) -> str:
        return f"<mtext>{_text(text).replace(' ', '&nbsp;')}</mtext>"

    def sign(self, text: str) -> str:
        if text in (".", "/", "∞", "max", "min"):
            return f"<mtext>{text}</mtext>"
        mark = text.strip().translate(str.maketrans("-'*Σ", "−′∗∑"))
        return f"<mo>{escape(mark)}</mo>" if mark else '<mspace width="0.2em"></mspace>'

    def row(self, items: list[str]) -> str:
        return items[0] if len(items) == 1 else f"<mrow>{''.join(items)}</mrow>"

    def fraction(self, above: str, below: str, loose_above: bool, loose_below: bool) -> str:
        return f"<mfrac>{above}{below}</mfrac>"

    def script(self, base: str, mark: str, script: str) -> str:
        tag = "msub" if mark == "_" else "msup"
        return f"<{tag}>{base}{script}</{tag}>"

    def square_root(self, radicand: str) -> str:
        return f"<msqrt>{radicand}</msqrt>"


_mathml = _MathML()


def _text(text: str) -> str:
    return escape(printable(text))


def _inline(part: Part) -> str:
    return _text(part) if isinstance(part, str) else f'<math displaystyle="true">{_mathml(part)}</math>'


def _cell(cell: Cell) -> str:
    return f"<b>{_cell(cell.part)}</b> {OPTIMAL}" if isinstance(cell, Best) else _inline(with_decimal(cell))


def _row(cells: Iterable[str], tag: str = "td") -> str:
    return "<tr>" + "".join(f"<{tag} {_CELL}>{cell}</{tag}>" for cell in cells) + "</tr>"


def _block(block: Block) -> str:
    if isinstance(block, Table):
        body = "\n".join(_row(map(_cell, row)) for row in block.rows)
        return f"<table><thead>{_row(map(_inline, block.header), 'th')}</thead><tbody>\n{body}\n</tbody></table>"
    if isinstance(block, Derivation):
        leads = [(_inline(block.subject), escape(block.relation)), *[("", "=")] * (len(block.steps) - 1)]
        rows = (_row([*lead, _cell(step)]) for lead, step in zip(leads, block.steps, strict=True))
        return f"<table>{''.join(rows)}</table>"
    tag = "h4" if isinstance(block, Heading) else "p"
    return f"<{tag}>{''.join(map(_inline, block.parts))}</{tag}>"


def as_html(blocks: Iterable[Block], standalone: bool = False) -> str:
    # The classes keep a notebook's MathJax from reading a name such as $x$ as mathematics.
    body = '<div class="tex2jax_ignore mathjax_ignore">\n' + "\n".join(map(_block, blocks)) + "\n</div>"
    return f'<!doctype html>\n<meta charset="utf-8">\n<title>exactmdp</title>\n{body}' if standalone else body
