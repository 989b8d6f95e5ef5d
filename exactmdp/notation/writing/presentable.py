"""The base of everything that can show itself."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

from exactmdp.notation.writing.html import as_html
from exactmdp.notation.writing.json import as_json
from exactmdp.notation.writing.latex import as_latex
from exactmdp.notation.writing.report import Block, abridged
from exactmdp.notation.writing.sheet import as_csv
from exactmdp.notation.writing.text import as_markdown, as_text

_GLANCE = 60


class Presentable(ABC):
    @abstractmethod
    def report(self) -> Iterable[Block]:
        """What there is to read, as tables, derivations and notes."""

    @abstractmethod
    def data(self) -> dict[str, Any]:
        """What there is for a program, under the keys of the JSON form."""

    def to_text(self) -> str:
        return as_text(self.report())

    def to_markdown(self) -> str:
        return as_markdown(self.report())

    def to_csv(self) -> str:
        return as_csv(self.report())

    def to_html(self, standalone: bool = False) -> str:
        return as_html(self.report(), standalone)

    def to_latex(self, standalone: bool = False) -> str:
        return as_latex(self.report(), standalone)

    def to_json(self) -> str:
        return as_json(self.data())

    def _glance(self) -> Iterator[Block]:
        return abridged(self.report(), _GLANCE, "to_text() has everything.")

    def __repr__(self) -> str:
        return as_text(self._glance())

    def _repr_html_(self) -> str:
        return as_html(self._glance())
