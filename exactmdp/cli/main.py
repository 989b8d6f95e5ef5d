"""The `exactmdp` command."""

import io
import sys
from typing import Annotated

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

for panel, commands in {
    "Plan": map(
        printing,
        (planning.solve, planning.evaluate, planning.regions, planning.steps, planning.equations, planning.behaviour),
    ),
    "Learn": map(printing, (learning.learn, learning.estimate)),
    "Judge": (
        *(printing(command, judges=True) for command in (grading.check, grading.prove, grading.verify)),
        printing(grading.mark),
    ),
    "Draw": (drawing.draw, drawing.plot),
    "Play": map(printing, (games.shut_the_box, games.yahtzee, games.pig)),
    "Models": (printing(models.examples), printing(models.show), models.convert),
}.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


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


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows would otherwise have no γ
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="exactmdp")
    except ExactMDPError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
