"""Long non-negative integers in NumPy arrays, as 24-bit limbs along the last axis, lowest first.

The spare 39 bits of each limb take a whole turn's sums before anything has to be carried.
"""

import itertools

import numpy as np

from exactmdp.algebra.vector import Array

BITS, ROOM = 24, 39
_KEY_BITS, _PLACE_BITS = 52, 10
_KEY_ERROR = 8  # each of the few limbs in a key is rounded down by less than 1


def split(number: int, count: int) -> Array:
    return np.array([number >> BITS * i & (1 << BITS) - 1 for i in range(count)])


def join(limbs: Array) -> int:
    return sum(limb << BITS * i for i, limb in enumerate(limbs.tolist()))


def count_for(largest: int) -> int:
    return largest.bit_length() // BITS + 1


def carried(numbers: Array, count: int) -> Array:
    """The same numbers in `count` limbs, none too large."""
    planes = np.zeros((count, *numbers.shape[:-1]), np.int64)
    planes[: numbers.shape[-1]] = np.moveaxis(numbers, -1, 0)
    for low, high in itertools.pairwise(planes):
        high += low >> BITS
    planes &= (1 << BITS) - 1
    return np.ascontiguousarray(np.moveaxis(planes, 0, -1))


def keys(numbers: Array, largest: int, absent: Array | None = None) -> Array:
    """For numbers by (place, column), small integers that order each column exactly and end in the place.

    The leading bits do, once any neighbours that they cannot tell apart prove to be the same number. A column
    where they are not is sorted on all its limbs.
    """
    places, columns, count = numbers.shape
    leading = np.zeros((places, columns), np.int64)
    for limb in range(count):
        shift = largest.bit_length() - _KEY_BITS - BITS * limb
        if shift < 63:
            leading += numbers[..., limb] >> shift if shift >= 0 else numbers[..., limb] << -shift
    place = np.arange(places)[:, None]
    if absent is not None:
        leading = np.where(absent, (place + 1) * -4 * _KEY_ERROR, leading)
    found: Array = leading << _PLACE_BITS | place
    ranked = found.T.copy()
    ranked.sort()
    flat = ranked.ravel()
    close = np.flatnonzero((flat[1:] - flat[:-1]).view(np.uint64) < _KEY_ERROR << _PLACE_BITS)
    close = close[(close + 1) % places > 0]
    column, rows = close // places, numbers.reshape(-1, count)
    gaps = rows.take(place_of(flat[close]) * columns + column, 0)
    gaps -= rows.take(place_of(flat[close + 1]) * columns + column, 0)
    if not gaps.any():
        return found
    uneven = np.unique(np.flatnonzero(gaps != 0) // count)  # the same number may be split differently
    if len(unsure := np.unique(column[uneven[carried(gaps[uneven], count_for(largest)).any(-1)]])):
        whole = carried(numbers[:, unsure], count_for(largest))
        order = np.lexsort((*np.moveaxis(whole, -1, 0), leading[:, unsure] >= 0), axis=0)
        found[order, unsure] = place << _PLACE_BITS | order
    return found


def place_of(key: Array) -> Array:
    return key & (1 << _PLACE_BITS) - 1


def pick(numbers: Array, chosen: Array) -> Array:
    """From each column of the numbers, those with the chosen keys."""
    _, columns, count = numbers.shape
    picked: Array = numbers.reshape(-1, count).take(place_of(chosen) * columns + np.arange(columns), 0)
    return picked
