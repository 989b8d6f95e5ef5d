"""Sparse fraction-free elimination, for systems in several symbols."""

from typing import TypeAlias

from exactmdp.algebra.vector import Element

Rows: TypeAlias = list[dict[int, Element]]
Solved: TypeAlias = tuple[list[Element], Element]  # numerators and their denominator
_RIGHT = -1


def eliminate(rows: Rows, right: list[Element]) -> Solved:
    """Bareiss elimination on diagonal pivots, which are never zero in I - P.

    A row that a pivot does not touch is left alone, and remembers the pivot that last divided it.
    """
    pending = {i: {**row, _RIGHT: right[i]} for i, row in enumerate(rows)}
    previous = right[0] ** 0
    divisors = dict.fromkeys(pending, previous)
    done = []
    while pending:
        index = min(pending, key=lambda i: len(pending[i]))
        pivot_row = {j: entry * previous // divisors[index] for j, entry in pending.pop(index).items()}
        previous = pivot = pivot_row.pop(index)
        for i, row in pending.items():
            if index in row:
                factor = row.pop(index)
                for j in row.keys() | pivot_row.keys():
                    row[j] = (row.get(j, 0) * pivot - pivot_row.get(j, 0) * factor) // divisors[i]
                divisors[i] = pivot
        done.append((index, pivot, pivot_row))
    numerators = {_RIGHT: -previous}
    for index, pivot, row in reversed(done):
        numerators[index] = -sum(entry * numerators[j] for j, entry in row.items()) // pivot
    return [numerators[i] for i in range(len(rows))], previous
