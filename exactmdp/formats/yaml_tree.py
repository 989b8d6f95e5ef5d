"""YAML as a tree of text that remembers its lines. No scalar is ever turned into a float, a boolean or a time."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import yaml

from exactmdp.errors import InputError, LimitError
from exactmdp.notation.names import printable, quoted, suggestion

INTEGER, TEXT = "tag:yaml.org,2002:int", "tag:yaml.org,2002:str"
_MOST_DEPTH, _MOST_ALIASED = 30, 1_000_000


@dataclass(slots=True)
class Node:
    line: int
    value: Any  # text, an integer tagged !!int, a list of nodes, a dict of nodes by name, or None if left blank
    size: int = 1
    depth: int = 1

    def fault(self, problem: str) -> InputError:
        return InputError(f"line {self.line}: {problem}")

    def text(self, what: str) -> str:
        if not isinstance(self.value, str | int):
            raise self.fault(f"{what} is empty" if self.value is None else f"{what} must be a single value")
        return str(self.value)

    def name(self) -> Hashable:
        """A state or an action: text, an integer, or a list, which stands for a tuple."""
        if isinstance(self.value, list):
            return tuple(part.name() for part in self.value)
        return self.value if isinstance(self.value, int) else self.text("a name")

    def items(self) -> list[Node]:
        """A list, where one item may stand alone."""
        return self.value if isinstance(self.value, list) else [] if self.value is None else [self]

    def entries(self, what: str) -> dict[Any, Node]:
        if not isinstance(self.value, dict):
            raise self.fault(f"{what} must be given as `name: value` lines")
        return self.value

    def fields(self, what: str, known: Collection[str]) -> dict[str, Node]:
        for key, node in self.entries(what).items():
            if key not in known:
                raise node.fault(f"unknown field {quoted(key)}; {suggestion(key, known)}")
        return self.entries(what)


def tree(text: str) -> Node:
    builder = _Builder(yaml.parse(text, yaml.CBaseLoader))
    try:
        documents = [
            builder.node(next(builder.events), 0) for e in builder.events if isinstance(e, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        if "nesting" in str(error.problem):  # the parser looks ahead, and has a higher limit of its own
            raise LimitError(f"{line}this is nested deeper than the limit of {_MOST_DEPTH}") from None
        hint = (
            "indent with spaces, not tabs"
            if re.search(r"^ *\t", text, re.MULTILINE)
            else "check the indentation and brackets"
        )
        raise InputError(f"{line}this is not valid YAML: {printable(str(error.problem))}; {hint}") from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError("this is not valid YAML: it holds a control character") from None
    documents = [document for document in documents if document.value is not None]
    if len(documents) != 1:
        raise documents[1].fault("a second document starts here") if documents else InputError("the file is empty")
    return documents[0]


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self.events, self.aliased = events, 0
        self.anchors: dict[str, Node] = {}

    def node(self, event: Any, depth: int) -> Node:
        node = Node(event.start_mark.line + 1, None)
        if isinstance(event, yaml.AliasEvent):
            if (known := self.anchors.get(str(event.anchor))) is None:
                raise node.fault(f"the alias {quoted(event.anchor)} has no finished anchor before it")
            node, self.aliased = replace(known, line=node.line), self.aliased + known.size
            if self.aliased > _MOST_ALIASED:
                raise LimitError(
                    f"line {node.line}: the aliases stand for more than the limit of {_MOST_ALIASED:,} values"
                )
        if depth + node.depth > _MOST_DEPTH:
            raise LimitError(f"line {node.line}: this is nested deeper than the limit of {_MOST_DEPTH}")
        if isinstance(event, yaml.AliasEvent):
            return node
        if event.tag == INTEGER and re.fullmatch("-?[0-9]{1,1000}", getattr(event, "value", "")):
            node.value = int(event.value)
        elif event.tag not in (None, "!", TEXT):
            raise node.fault(f"the tag {quoted(event.tag)} is not supported")
        elif isinstance(event, yaml.ScalarEvent):
            node.value = unicodedata.normalize("NFC", event.value) if event.value or event.style else None
        else:
            self._fill(node, isinstance(event, yaml.MappingStartEvent), depth)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _fill(self, node: Node, mapping: bool, depth: int) -> None:
        children = []
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            children.append(self.node(event, depth + 1))
        node.size += sum(child.size for child in children)
        node.depth += max((child.depth for child in children), default=0)
        node.value = {} if mapping else children
        for key, value in zip(children[::2], children[1::2], strict=True) if mapping else ():
            if (name := key.name()) in node.value:
                raise key.fault(f"the key {quoted(name)} is repeated; it is also on line {node.value[name].line}")
            value.line, node.value[name] = key.line, value
