"""Commands for the built-in games."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import exactmdp as em
from exactmdp.algebra.decimals import approximation, fixed
from exactmdp.cli.options import argument, forbid, option
from exactmdp.errors import InputError
from exactmdp.notation.writing.plain import sympy_syntax
from exactmdp.notation.writing.presentable import Presentable
from exactmdp.notation.writing.report import Best, Block, Table, note


def _switch(name: str, help: str) -> Any:
    return option(help, None, f"--{name}")


@dataclass(frozen=True, repr=False)
class _BoxAnswer(Presentable):
    """One line, as Yale's CPSC 474 prints it, or a table of every move."""

    analysis: "em.Analysis"
    exact: bool
    every_move: bool

    def report(self) -> Iterator[Block]:
        value, moves = self.analysis.value, self.analysis.moves
        if self.every_move:
            yield Table(
                ["shut", "value"], ([str(list(tiles)), Best(v) if v == value else v] for tiles, v in moves.items())
            )
        elif moves:
            yield note(str(list(self.analysis.best[0])), f" {sympy_syntax(value)}" * self.exact)
        else:
            yield note(sympy_syntax(value) if self.exact else fixed(approximation(value), 6))

    def data(self) -> dict[str, Any]:
        moves = [{"tiles": tiles, "value": value} for tiles, value in self.analysis.moves.items()]
        return {"value": self.analysis.value} | ({"best": self.analysis.best, "moves": moves} if moves else {})


def shut_the_box(
    tiles: Annotated[str, argument("The open tiles: 146789, or 1,4,10,12.", "TILES")],
    numbers: Annotated[
        list[int] | None, argument("Player one's score for --two, then the roll for --move.", "[SCORE] [ROLL]")
    ] = None,
    one: Annotated[bool, _switch("one", "Player one's expected wins.")] = False,
    two: Annotated[bool, _switch("two", "Player two's expected wins.")] = False,
    solitaire: Annotated[bool, _switch("solitaire", "The chance of shutting the box.")] = False,
    expect: Annotated[bool, _switch("expect", "The value before the roll.")] = False,
    move: Annotated[bool, _switch("move", "The best tiles to shut for a roll.")] = False,
    least_score: Annotated[bool, _switch("least-score", "With --solitaire: the least expected score instead.")] = False,
    exact: Annotated[bool, _switch("exact", "Print the fraction.")] = False,
    every_move: Annotated[bool, _switch("every-move", "With --move: list every move with its value.")] = False,
    one_die_at: Annotated[
        int, option("Roll one die once the open tiles sum to this or less. By default 6.", "SUM")
    ] = 6,
    size: Annotated[
        int | None, option("The tiles of a fresh box. By default 9, or the highest open tile.", "N")
    ] = None,
) -> Presentable:
    """Shut the Box, for two players or as solitaire."""
    from exactmdp.games.shut_the_box import read_tiles

    if one + two + solitaire != 1 or expect == move:
        raise InputError("give one of --one, --two and --solitaire, and one of --expect and --move")
    forbid("needs --solitaire", least_score=least_score and not solitaire)
    forbid("needs --move", every_move=every_move and not move)
    if len(given := numbers or []) != two + move:
        raise InputError(f"these flags take {' '.join(['TILES', *['SCORE'] * two, *['ROLL'] * move])}")
    box, roll = (
        em.ShutTheBox(max([9, *read_tiles(tiles)]) if size is None else size, one_die_at),
        given[-1] if move else None,
    )
    if solitaire:
        return _BoxAnswer(box.solitaire(tiles, roll, least_score=least_score), exact, every_move)
    return _BoxAnswer(box.player_one(tiles, roll) if one else box.player_two(tiles, given[0], roll), exact, every_move)


def yahtzee(
    joker: Annotated[str, option("free, the default, forced or none.", "RULE")] = "free",
    open: Annotated[str | None, option("The open boxes, such as sixes,chance. By default all.", "BOX,BOX")] = None,
    upper: Annotated[int, option("The subtotal of the filled upper boxes.", "SUBTOTAL")] = 0,
    fifty: Annotated[bool, _switch("fifty", "The Yahtzee box holds 50.")] = False,
    roll: Annotated[str | None, option("Value every keep for these dice, such as 16666.", "DICE")] = None,
    rolls_left: Annotated[int | None, option("With --roll: how many more rolls there are. By default 2.", "N")] = None,
    dice: Annotated[int, option("For a variant: the number of dice.", "N")] = 5,
    sides: Annotated[int, option("For a variant: their sides.", "N")] = 6,
    rolls: Annotated[int, option("For a variant: the rolls in a turn.", "N")] = 3,
    boxes: Annotated[str | None, option("For a variant: the boxes on the card.", "BOX,BOX")] = None,
    bonus_at: Annotated[int, option("For a variant: the subtotal that earns 35, or 0 for no bonus.", "SUBTOTAL")] = 63,
) -> Presentable:
    """The expected score still to come in solitaire Yahtzee."""
    game = em.Yahtzee(dice, sides, rolls, boxes, joker, bonus_at)
    if roll is not None:
        return game.keeps(roll, rolls_left, open, upper, fifty)
    forbid("needs --roll", rolls_left=rolls_left)
    return em.Analysis(game.value(open, upper, fifty), {})


def pig(
    goal: Annotated[int, option("The score that wins. By default 20.", "N")] = 20,
    coin: Annotated[bool, _switch("coin", "Piglet: flip a coin for 1 point.")] = False,
    sides: Annotated[int | None, option("The sides of the die. By default 6.", "N")] = None,
    at: Annotated[tuple[int, int, int] | None, option("A position, with you to move.", "YOURS THEIRS TURN")] = None,
) -> Presentable:
    """The chance that the player to move wins at Pig."""
    forbid("does not go with --coin", sides=sides if coin else None)
    return em.pig(goal, 6 if sides is None else sides, coin=coin).analyse((1, *(at or (0, 0, 0)), False))
