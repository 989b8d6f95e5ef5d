"""What a careful programmer would write with `fractions` alone. Run as a script, it prints Shut the Box's value."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any


def q_learning(steps: Iterable[Any], actions: dict[Any, Any], alpha: Fraction, gamma: Fraction) -> dict[Any, Fraction]:
    """The updates for a given run, with the greedy action looked up at each step as a learner must."""
    q = {(state, action): Fraction(0) for state in actions for action in actions[state]}
    for state, action, reward, following in steps:
        max(actions[state], key=lambda a: q[state, a])
        ahead = max((q[following, a] for a in actions[following]), default=0)
        q[state, action] = (1 - alpha) * q[state, action] + alpha * (reward + gamma * ahead)
    return q


def shut_the_box() -> Fraction:
    """Player one's expected wins."""
    one_die = {roll: Fraction(1, 6) for roll in range(1, 7)}
    two_dice = {roll: Fraction(6 - abs(roll - 7), 36) for roll in range(2, 13)}
    full = frozenset(range(1, 10))

    @cache
    def moves(tiles: frozenset[int], roll: int) -> list[frozenset[int]]:
        return [tiles - set(shut) for size in range(1, 5) for shut in combinations(tiles, size) if sum(shut) == roll]

    @cache
    def value(tiles: frozenset[int], to_beat: int | None) -> Fraction:
        score = sum(tiles)
        if not tiles:
            return Fraction(1)
        total = Fraction(0)
        for roll, chance in (two_dice if score > 6 else one_die).items():
            if options := moves(tiles, roll):
                total += chance * max(value(rest, to_beat) for rest in options)
            elif to_beat is None:
                total += chance * (1 - value(full, score))
            else:
                total += chance * Fraction((score < to_beat) + (score <= to_beat), 2)
        return total

    return value(full, None)


if __name__ == "__main__":
    print(f"{float(shut_the_box()):.6f}")
