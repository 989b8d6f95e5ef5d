"""Statements such as `Q*(cool, slow) = 2.75`, as people type them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from exactmdp.errors import InputError, LimitError
from exactmdp.notation.reading.size import WARY
from exactmdp.notation.reading.tokens import plain

_KINDS = {
    "v": "V", "u": "V", "j": "V", "q": "Q", "pi": "pi", "π": "pi", "policy": "pi", "return": "G", "g": "G",
    "gain": "gain", "bias": "bias", "breakpoints": "breakpoints", "breakpoint": "breakpoint",
}  # fmt: skip
_NUMBERING = re.compile(
    r"(?:[-*•]\s+|\(?(?:[0-9]{1,3}[a-z]?|[a-z])[.)]\s*|(?:Q|Question )[0-9]{1,3}[.:)]\s+)", re.IGNORECASE
)
_COMMENT = re.compile(r"^(?:#|//|%|```|[-=_*]{3,}$)|\s(?:#|//)(?:\s|$)|\s#(?![^(]{0,100}\))")
_HEAD = re.compile(
    rf"({'|'.join(sorted(_KINDS, key=len, reverse=True))})(\*|π|pi)?([0-9]{{1,9}})?(\*|π|pi)?", re.IGNORECASE
)
_RELATION = r"(?:==?|:=|≈|~|\\approx|:)"
_CALL = re.compile(rf"([^(\[=≈:]{{1,40}}(?:(?<=\^)\([0-9*]+\))?)[(\[](.*?)[)\]]\s?(?:{_RELATION}(.*)|$)")
_BARE = re.compile(rf"([^=≈~:]{{1,40}}?)(?:{_RELATION}(.*)|$)")


@dataclass(frozen=True)
class Statement:
    kind: str  # V, Q, pi, G, gain, bias, breakpoint or breakpoints
    optimal: bool  # whether it has a star
    index: int | None  # as in V_2
    arguments: str | None
    right: str | None  # all that follows the first equals sign


def content_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that says something, with its number and without its comment."""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = " ".join(line.lstrip("\ufeff").split())
        comment = _COMMENT.search(line[: WARY.characters])
        if line := line[: comment.start() if comment else None]:
            yield number, line


def statement(line: str) -> Statement:
    if len(line) > WARY.characters:
        raise LimitError(f"the line is longer than the limit of {WARY.characters:,} characters")
    if numbering := _NUMBERING.match(line):
        line = line[numbering.end() :]
    line = re.sub(r"\\left|\\right|^\\[(\[]|\\[)\]]$", "", line.translate(str.maketrans("＝（），", "=(),")))
    line = re.sub(r"(?:[;,]|(?<!\.)\.)$", "", line).strip("`")
    line = re.sub(r"^\$+|\$+$|\$(?= ?[=≈])|(?<=[=≈] )\$|(?<=[=≈])\$", "", line).strip()
    call, bare = _CALL.fullmatch(line), _BARE.fullmatch(line)
    for head, arguments, right in ([call.groups()] if call else []) + ([(bare[1], None, bare[2])] if bare else []):
        if found := _HEAD.fullmatch(re.sub(r"[\s_^{}()]", "", plain(head.replace("⋆", "*").replace("★", "*")))):
            kind = "gain" if found[1] == "g" else _KINDS[found[1].lower()]
            index = None if found[3] is None else int(found[3])
            return Statement(
                kind, "*" in (found[2], found[4]), index, arguments and arguments.strip(), right and right.strip()
            )
    raise InputError("expected a statement such as V*(state) = 7/2, Q*(state, action) = 2.75 or pi*(state) = action")


def untexted(name: str) -> str:
    r"""A name without LaTeX's \text{...} around it."""
    return re.sub(r"\\(?:text|mathrm|mathit|texttt)\{([^{}]*)\}", r"\1", name).replace(r"\_", "_").strip()
