"""Tell a terminal or unreachable state from a misspelt one."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence

from exactmdp.model.outcomes import State
from exactmdp.notation.names import label, quoted, suggestion

_WORD = re.compile(r"[^\W\d_]{3,}")
_LONGEST_WORD = 40


def stray_dead_end(
    ends: Sequence[State], acting: Collection[State], declared: Collection[State] | None
) -> tuple[State, str] | None:
    """The first state without actions that cannot be taken as terminal, and why."""
    if declared is not None:
        for end in ends:
            if end not in declared:
                hint = suggestion(end, [*declared, *acting])
                return end, f"{quoted(end)} has no actions and is not declared terminal; {hint}"
        return None
    for end, other in _lookalikes(ends, acting):
        problem = f"{quoted(end)} has no actions and looks like a slip for {quoted(other)}"
        kinds = f" (one is {type(end).__name__}, one {type(other).__name__})" * (label(end) == label(other))
        return end, f"{problem}{kinds}; correct it, or declare it terminal"
    return None


def respellings(suspects: Iterable[State], names: Iterable[State]) -> Iterator[tuple[State, State]]:
    """Each suspect word with another name that is the same but for case, or for two swapped letters."""
    spellings: dict[str, list[State]] = {}
    for name in names:
        spellings.setdefault(_fold(name), []).append(name)
    for suspect in suspects:
        if (word := _fold(suspect)).isalpha() and 3 <= len(word) <= _LONGEST_WORD:
            swaps = [word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1) if len(word) > 3]
            yield from (
                (suspect, other) for text in (word, *swaps) for other in spellings.get(text, ()) if other != suspect
            )


def _lookalikes(ends: Sequence[State], acting: Collection[State]) -> Iterator[tuple[State, State]]:
    folded = {_fold(state): state for state in acting} if ends else {}
    texts = [_fold(end) for end in ends]
    seen = dict(folded)
    for end, text in zip(ends, texts, strict=True):
        if text in seen:
            yield end, seen[text]
        seen[text] = end
    words = [(end, *word) for end, text in zip(ends, texts, strict=True) for word in _words(text)]
    frames = {frame for _, frame, _ in words}
    near: dict[tuple[tuple[str, str], str], list[tuple[State, str]]] = {}
    for text, state in folded.items() if words else ():
        for frame, word in _words(text):
            for shorter in _deletions(word) if frame in frames else ():
                near.setdefault((frame, shorter), []).append((state, word))
    for end, frame, word in words:
        for shorter in _deletions(word):
            yield from ((end, state) for state, other in near.get((frame, shorter), ()) if _one_typo(word, other))


def _fold(state: State) -> str:
    return "".join(unicodedata.normalize("NFKC", label(state)).split()).casefold().removesuffix(".")


def _words(text: str) -> Iterator[tuple[tuple[str, str], str]]:
    """Each word in a name, with what stands before and after it."""
    for match in _WORD.finditer(text[:200]):
        if len(match[0]) <= _LONGEST_WORD:
            yield (text[: match.start()], text[match.end() :]), match[0]


def _deletions(word: str) -> list[str]:
    """Two words that are one typo apart share one of these."""
    return [word[:i] + word[i + 1 :] for i in range(len(word) + 1)]


def _one_typo(first: str, second: str) -> bool:
    if max(len(first), len(second)) < 4:
        return False
    if len(first) != len(second):
        return True
    at = [i for i, (a, b) in enumerate(zip(first, second, strict=True)) if a != b]
    return len(at) == 1 or (
        len(at) == 2 and first[at[0] : at[1] + 1] == second[at[0] : at[1] + 1][::-1] and at[1] == at[0] + 1
    )
