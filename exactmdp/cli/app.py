"""The `exactmdp` command."""

import io
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from exactmdp.cli import drawing, games, grading, learning, models, planning
from exactmdp.cli.output import printing
from exactmdp.errors import ExactMDPError
from exactmdp.notation.names import printable

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_PANELS: dict[str, list[Callable[..., Any]]] = {
    "Plan": [
        planning.solve,
        planning.evaluate,
        planning.regions,
        planning.steps,
        planning.equations,
        planning.behaviour,
    ],
    "Learn": [learning.learn, learning.estimate],
    "Judge": [grading.check, grading.mark, grading.prove, grading.verify],
    "Draw": [drawing.draw, drawing.plot],
    "Play": [games.shut_the_box, games.yahtzee, games.pig],
    "Models": [models.examples, models.show, models.convert],
}
for panel, commands in _PANELS.items():
    for command in commands:
        writes_a_file = command in (drawing.draw, drawing.plot, models.convert)
        judges = command in (grading.check, grading.prove, grading.verify)
        app.command(rich_help_panel=panel)(command if writes_a_file else printing(command, judges=judges))


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"exactmdp {version('exactmdp')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)
    ] = False,
) -> None:
    """Markov decision processes in exact and symbolic arithmetic."""


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows would otherwise have no γ
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="exactmdp")
    except ExactMDPError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
