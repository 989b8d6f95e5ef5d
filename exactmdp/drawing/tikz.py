"""A sketch as TikZ, at the positions that Graphviz chose. A fragment needs tikz, amsmath and amssymb."""

import json
from collections.abc import Iterable
from typing import Any

from exactmdp.drawing.sketch import Edge, Node, Sketch
from exactmdp.notation.writing.formula import Part
from exactmdp.notation.writing.latex import document, escaped, inline

_SCALE = 0.75  # Graphviz leaves room for a 15-point font


def tikz(sketch: Sketch, layout: bytes, standalone: bool) -> str:
    graph = json.loads(layout, strict=False)
    nodes = {placed["name"]: placed for placed in graph["objects"]}
    edges: dict[int, list[dict[str, Any]]] = {}
    for placed in graph.get("edges", ()):
        edges.setdefault(int(placed["id"][1:].partition("_")[0]), []).append(placed)
    lines = [rf"\begin{{tikzpicture}}[x={_SCALE}bp, y={_SCALE}bp, >=latex, align=center, inner sep=0pt]"]
    lines += [_edge(edge, edges[position], nodes.get(f"l{position}")) for position, edge in enumerate(sketch.edges)]
    lines += [_node(node, nodes[f"n{position}"]) for position, node in enumerate(sketch.nodes)]
    lines += [rf"\node[font=\small, black!75] at ({graph['lp']}) {{{escaped(sketch.caption)}}};", r"\end{tikzpicture}"]
    picture = "\n".join(lines)
    return document(r"\documentclass[tikz, border=6pt]{standalone}", picture) if standalone else picture


def _text(lines: Iterable[Part]) -> str:
    return r"\\".join(rf"\strut{{}}{inline(line)}" for line in lines)


def _node(node: Node, placed: dict[str, Any]) -> str:
    centre, (x, y) = f"({placed['pos']})", (round(float(placed[side]) * 36, 1) for side in ("width", "height"))
    if node.kind == "start":
        return rf"\node at {centre} {{start}};"
    if node.kind == "action":
        return rf"\fill[{'black!55' if node.faint else 'black'}] {centre} circle ({x});"
    style = "thick, " + ("fill=black!12, double" if node.terminal else "dashed" if node.cut else "fill=blue!8")
    outline = f"+({-x},{-y}) rectangle +({x},{y})" if node.minimises else f"ellipse ({x} and {y})"
    return rf"\draw[{style}] {centre} {outline}; \node at {centre} {{{_text(node.lines)}}};"


def _edge(edge: Edge, parts: list[dict[str, Any]], label: dict[str, Any] | None) -> str:
    colour = "blue!45!black" if edge.bold else "black!55" if edge.faint else "black"
    commands = []
    for part in parts:
        points, tip = part["pos"].split(), ""
        if points[0][0] in "se":  # the spline stops where Graphviz's arrowhead begins
            end = points.pop(0)
            points[0 if end[0] == "s" else -1], tip = end[2:], ", <-" if end[0] == "s" else ", ->"
        curves = (
            f" .. controls ({a}) and ({b}) .. ({c})"
            for a, b, c in zip(points[1::3], points[2::3], points[3::3], strict=True)
        )
        commands.append(rf"\draw[{colour}{', very thick' * edge.bold}{tip}] ({points[0]}){''.join(curves)};")
    if edge.lines:
        commands.append(rf"\node[{colour}] at ({label['pos'] if label else parts[0]['lp']}) {{{_text(edge.lines)}}};")
    return "\n".join(commands)
