"""What a transition diagram shows, before it is laid out or written in any language."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

import sympy

from exactmdp.algebra.decimals import decimal
from exactmdp.errors import LimitError
from exactmdp.model.mdp import MDP
from exactmdp.model.outcomes import Action, Outcome, State
from exactmdp.model.policy import Policy
from exactmdp.notation.names import label, printable
from exactmdp.notation.writing.formula import Part, formula
from exactmdp.notation.writing.plain import readable
from exactmdp.notation.writing.report import numeral

MOST_NODES, MOST_EDGES = 300, 500
_LINE, _LONGEST_NAME = 12, 120  # characters


@dataclass
class Node:
    kind: Literal["state", "action", "start"]
    lines: list[Part] = field(default_factory=list)
    terminal: bool = False
    minimises: bool = False
    cut: bool = False  # the model goes on from here, but the picture does not
    faint: bool = False


@dataclass
class Edge:
    tail: int
    head: int
    lines: list[Part]
    arrow: bool = True
    bold: bool = False
    faint: bool = False


@dataclass
class Sketch:
    model: MDP
    compact: bool
    policy: Policy | None
    values: Mapping[State, sympy.Expr]
    q: Mapping[tuple[State, Action], sympy.Expr]
    marked: Mapping[State, Collection[Action]]  # the actions to emphasise
    downward: bool = False
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)

    @property
    def caption(self) -> str:
        paid = "cost" if self.model.costs else "reward"
        parts = [f"on arrows: {'action, ' * self.compact}probability and any {paid}"]
        parts += [f"{'★' if self.compact else 'bold'}: optimal"] * any(edge.bold for edge in self.edges)
        parts += ["round: maximiser", "square: minimiser"] * self.model.is_game
        return "; ".join(parts + ["dashed: continues"] * any(node.cut for node in self.nodes))

    def actions(self, state: State) -> Collection[Action]:
        return self.policy.probabilities(state) if self.policy and state in self.policy else self.model.actions(state)

    def _add(self, node: Node) -> int:
        self.nodes.append(node)
        self._check_size()
        return len(self.nodes) - 1

    def _check_size(self) -> None:
        if len(self.nodes) > MOST_NODES or sum(len(edge.lines) or 1 for edge in self.edges) > MOST_EDGES:
            raise LimitError(
                f"this is too large to draw: the limits are {MOST_NODES} nodes and {MOST_EDGES} edges. Draw the "
                "neighbourhood of one state instead (--around STATE, or around=), with a small depth"
            )

    def add_state(self, state: State, expanded: bool) -> int:
        position = self.model.index(state)
        terminal = bool(self.model.columns.terminal[position])
        lines: list[Part] = [*_wrapped(label(state))] + (
            [brief(self.values[state])] if self.values and not terminal else []
        )
        minimises = self.model.is_game and self.model.senses[position] < 0
        return self._add(Node("state", lines, terminal, minimises, cut=not expanded and not terminal))

    def add_start(self, node: int) -> None:
        self.edges.append(Edge(self._add(Node("start")), node, []))

    def add_action(self, node: int, state: State, action: Action, targets: Mapping[State, int]) -> None:
        marked = self.marked.get(state, ()) if len(self.actions(state)) > 1 else ()
        bold, faint = action in marked, bool(marked) and action not in marked
        name: Part = _clipped(label(action))
        if self.policy and len(shares := self.policy.probabilities(state)) > 1:
            name = formula("{} ({})", name, shares[action])
        if not self.compact:
            worth = [formula("Q: {}", brief(self.q[state, action]))] if self.q and marked else []
            dot = self._add(Node("action", faint=faint))
            self.edges.append(Edge(node, dot, [name, *worth], False, bold, faint))
            node = dot
        for outcome in self.model.outcomes(state, action):
            ends = node, targets[outcome.next_state]
            if (edge := next((edge for edge in self.edges if (edge.tail, edge.head) == ends), None)) is None:
                self.edges.append(edge := Edge(*ends, [], faint=True))
            edge.bold, edge.faint = edge.bold or bold, edge.faint and faint
            edge.lines.append(
                formula("{}{}: {}", "★ " * bold, name, _odds(outcome)) if self.compact else _odds(outcome)
            )
            self._check_size()

    def backward_edges(self) -> set[int]:
        """The edges that close a cycle, going depth first from the start."""
        backward, state = set(), {}

        def visit(node: int) -> None:
            state[node] = "open"
            for position, edge in enumerate(self.edges):
                if edge.tail == node and edge.head not in state:
                    visit(edge.head)
                elif edge.tail == node and state[edge.head] == "open":
                    backward.add(position)
            state[node] = "done"

        for root in sorted(range(len(self.nodes)), key=lambda node: self.nodes[node].kind != "start"):
            if root not in state:
                visit(root)
        return backward


def _wrapped(name: str) -> list[str]:
    """A long name on several lines, broken after a comma or a colon where it has one."""
    name = _clipped(name)
    parts = re.split(r"(?<=[,:]) ", name) if len(name) > _LINE else [name]
    return [line for part in parts for line in (textwrap.wrap(part, 2 * _LINE) if len(part) > 2 * _LINE else [part])]


def _clipped(name: str) -> str:
    name = printable(name)
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _odds(outcome: Outcome) -> Part:
    if (reward := outcome.reward) == 0:
        return outcome.probability
    return formula("{}, +{}" if reward.is_Rational and reward > 0 else "{}, {}", outcome.probability, reward)


def brief(value: sympy.Expr, longest: int = 12) -> Part:
    """A value exactly where that is short, else as a decimal."""
    if len(readable(value)) <= longest or (found := decimal(value, 4)) is None:
        return value
    return numeral(found[0]) if found[1] else formula("≈{}", numeral(found[0]))
