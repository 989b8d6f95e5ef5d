"""A sketch in the DOT language."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

import graphviz

from exactmdp import files
from exactmdp.drawing.renderer import render
from exactmdp.drawing.sketch import Edge, Node, Sketch
from exactmdp.drawing.tikz import tikz
from exactmdp.notation.writing.formula import Part
from exactmdp.notation.writing.plain import readable

_FONT = "DejaVu Sans,Helvetica,Arial,sans-serif"
_WIDEST = 600  # characters; only a closed form far past reading is cut
_INK, _FAINT, _STRONG = "black", "gray45", "#08306b"


class Diagram(graphviz.Digraph):  # type: ignore[misc]
    """A Digraph that renders with the bundled Graphviz, so that no system one is needed."""

    sketch: Sketch

    @classmethod
    def of(cls, sketch: Sketch) -> Diagram:
        diagram = cls(
            graph_attr={
                "rankdir": "TB" if sketch.downward else "LR",
                "fontname": _FONT,
                "fontsize": "12",
                "fontcolor": "gray25",
                "label": _label(["", sketch.caption]),
                "nodesep": "0.25",
                "ranksep": "0.3",
                "pad": "0.15",
            },
            node_attr={"fontname": _FONT, "fontsize": "15", "penwidth": "1.4"},
            edge_attr={"fontname": _FONT, "fontsize": "13", "arrowsize": "0.8"},
        )
        diagram.sketch = sketch
        if len(sketch.edges) > 80:  # past this, Graphviz's full effort takes many seconds and untangles little
            diagram.graph_attr.update(mclimit="0.3", nslimit="1", nslimit1="2")
        for position, node in enumerate(sketch.nodes):
            diagram.node(f"n{position}", **_node(node))  # a name could not be the id: a colon in it would mean a port
        backward = sketch.backward_edges()
        for position, edge in enumerate(sketch.edges):
            diagram._connect(position, edge, position in backward)
        return diagram

    def _connect(self, position: int, edge: Edge, backward: bool) -> None:
        """A label is a node in the middle of its edge, since Graphviz routes edges around nodes but through labels."""
        colour = _STRONG if edge.bold else _FAINT if edge.faint else _INK
        stops, look = [f"n{edge.tail}", f"n{edge.head}"], {"color": colour, "penwidth": "2.6" if edge.bold else "1.1"}
        text = {"label": _label(edge.lines, " "), "fontcolor": colour, "fontsize": "13"} if edge.lines else {}
        if text and edge.tail != edge.head:
            self.node(f"l{position}", shape="box", penwidth="0", margin="0,0.02", width="0", height="0", **text)
            stops.insert(1, f"l{position}")
        else:
            look |= text
        for part, (tail, head) in enumerate(pairwise(stops)):
            direction = ("back" if backward else "forward") if edge.arrow and head == stops[-1] else "none"
            ends = (head, tail) if backward else (tail, head)
            self.edge(*ends, id=f"e{position}_{part}", dir=direction, weight="1" if edge.arrow else "3", **look)

    def copy(self) -> Diagram:
        other: Diagram = super().copy()
        other.sketch = self.sketch
        return other

    def pipe(
        self, format: str | None = None, *_: Any, engine: str | None = None, encoding: str | None = None, **__: Any
    ) -> Any:
        picture = render(self.source, format or self.format, engine or self.engine)
        return picture.decode(encoding) if encoding else picture

    def _render(self, engine: str, format: str, filepath: str, *, outfile: str | None = None, **_: Any) -> str:
        """What the inherited `render` and `view` call in place of the `dot` program."""
        target = outfile or f"{filepath}.{format}"
        files.write(target, self.pipe(format, engine=engine))
        return str(Path(target))

    def to_tikz(self, standalone: bool = False) -> str:
        return tikz(self.sketch, render(self.source, "json0", "dot"), standalone)


def _label(lines: Iterable[Part], pad: str = "") -> str:
    """Backslashes, entities and <...> all mean something to Graphviz, and an empty line can crash it."""
    texts = (
        pad + (readable(line)[:_WIDEST] or " ").replace("\\", "\\\\").replace("&", "&amp;") + pad for line in lines
    )
    return graphviz.nohtml("\\n".join(texts))  # type: ignore[no-any-return]


def _node(node: Node) -> dict[str, str]:
    if node.kind == "start":
        return {"label": "start", "shape": "plain", "fontsize": "13"}
    if node.kind == "action":
        return {"label": "", "shape": "point", "width": "0.15", "color": _FAINT if node.faint else _INK}
    short = all(len(readable(line)) <= 5 for line in node.lines)
    return {
        "label": _label(node.lines),
        "shape": "box" if node.minimises else "circle" if short else "ellipse",
        "style": "filled,dashed" if node.cut else "filled",
        "fillcolor": "gray88" if node.terminal else "white" if node.cut else "#e8f0fa",
        "peripheries": "2" if node.terminal else "1",
        "margin": "0.1" if node.minimises else "0.04",
        "width": "0.7",
        "height": "0.7" if short else "0.6",
    }
