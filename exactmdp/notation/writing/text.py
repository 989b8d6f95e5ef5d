"""Reports as plain text and as Markdown."""

import re
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from exactmdp.notation.writing.plain import readable
from exactmdp.notation.writing.report import Best, Block, Cell, Derivation, Heading, Note, Table, with_decimal

OPTIMAL = "★"


def _cell(cell: Cell) -> str:
    return f"{_cell(cell.part)} {OPTIMAL}" if isinstance(cell, Best) else readable(with_decimal(cell))


def _lines(block: Block) -> list[str]:
    if isinstance(block, Table):
        rows = [[readable(part) for part in block.header], *([_cell(cell) for cell in row] for row in block.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["─" * width for width in widths])
        padded = (
            (text + " " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)) for row in rows
        )
        return ["  ".join(row).rstrip() for row in padded]
    if isinstance(block, Derivation):
        subject = readable(block.subject)
        leads = [f"{subject} {block.relation}", *[" " * cell_len(subject) + " ="] * (len(block.steps) - 1)]
        return [f"{lead} {_cell(step)}" for lead, step in zip(leads, block.steps, strict=True)]
    return ["".join(map(readable, block.parts))]


def paragraphs(blocks: Iterable[Block]) -> Iterator[tuple[Block, list[str]]]:
    """Each block with its lines, and the blank line before it if it needs one."""
    previous: Block | None = None
    tall = False
    for block in blocks:
        lines = _lines(block)
        alike = type(block) is type(previous) or (isinstance(block, Note) and isinstance(previous, Heading))
        runs_on = alike and len(lines) == 1 and not tall
        yield block, lines if previous is None or runs_on else ["", *lines]
        previous, tall = block, len(lines) > 1


def as_text(blocks: Iterable[Block]) -> str:
    return "\n".join(line for _, lines in paragraphs(blocks) for line in lines)


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks))


def _markdown(block: Block) -> str:
    if isinstance(block, Derivation):
        return "\n".join(f"    {line}" for line in _lines(block))
    if isinstance(block, Table):
        rows = [[_escaped(readable(part)) for part in block.header], ["---"] * len(block.header)]
        rows += [[_escaped(_cell(cell)) for cell in row] for row in block.rows]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    line = re.sub(r"^\s*(\d*)([-+.)=])", r"\1\\\2", _escaped(_lines(block)[0]))
    return "### " * isinstance(block, Heading) + line


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", text)
