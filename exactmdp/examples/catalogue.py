"""Find the built-in models by name."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from exactmdp.formats.model_yaml import model_from_yaml
from exactmdp.formats.yaml_tree import tree
from exactmdp.model.mdp import MDP
from exactmdp.notation.names import Names
from exactmdp.notation.writing.presentable import Presentable
from exactmdp.notation.writing.report import Block, Table


def _piglet() -> MDP:
    from exactmdp.games.pig import pig

    return pig(2, coin=True).to_mdp(
        name=lambda p: p if isinstance(p, str) else f"P{p.player}:{p.mine},{p.theirs},{p.at_stake}"
    )


def _small_box() -> MDP:
    from exactmdp.games.shut_the_box import ShutTheBox

    return ShutTheBox(3).solitaire_mdp()


def _small_yahtzee() -> MDP:
    from exactmdp.games.yahtzee.solitaire import Yahtzee

    return Yahtzee.small().to_mdp()


_GAMES: dict[str, tuple[Callable[[], MDP], str, str]] = {
    "piglet": (_piglet, "Pig with a coin, to 2 points", "Neller and Presser"),
    "small-box": (_small_box, "Solitaire Shut the Box with three tiles", "exactmdp"),
    "small-yahtzee": (_small_yahtzee, "Yahtzee with three two-sided dice", "exactmdp"),
}
_FILES = {file.name.removesuffix(".yaml"): file for file in files(__package__).iterdir() if file.name.endswith(".yaml")}
NAMES = (*sorted(_FILES), *_GAMES)


def example(name: str) -> MDP:
    """A built-in model.

    >>> example("car").actions("cool")
    ('slow', 'fast')
    """
    name = str(Names(NAMES, "example").find(name))
    return _GAMES[name][0]() if name in _GAMES else model_from_yaml(example_text(name))


def example_text(name: str) -> str:
    """A built-in model as a YAML file."""
    if (name := str(Names(NAMES, "example").find(name))) in _FILES:
        return _FILES[name].read_text("utf-8")
    from exactmdp.formats.yaml_writer import model_yaml

    return model_yaml(example(name))


@dataclass(frozen=True, repr=False)
class Catalogue(Presentable):
    entries: Mapping[str, tuple[str, str]]  # what each model is, and its source

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def report(self) -> Iterator[Block]:
        yield Table(["name", "about", "source"], ([name, *entry] for name, entry in self.entries.items()))

    def data(self) -> dict[str, Any]:
        return {
            "examples": [
                {"name": name, "about": about, "source": source} for name, (about, source) in self.entries.items()
            ]
        }


def list_examples() -> Catalogue:
    fields = {name: tree(example_text(name)).value for name in sorted(_FILES)}
    described = {name: (top["about"].value, top["source"].value) for name, top in fields.items()}
    return Catalogue(described | {name: (about, source) for name, (_, about, source) in _GAMES.items()})
