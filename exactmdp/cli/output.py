"""Print what a command returns, in the notation that the flags ask for."""

import sys
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from exactmdp import files
from exactmdp.cli.options import gaining
from exactmdp.cli.status import showing_progress
from exactmdp.errors import InputError
from exactmdp.notation.names import quoted
from exactmdp.notation.writing.presentable import Presentable
from exactmdp.notation.writing.report import Heading, abridged
from exactmdp.notation.writing.text import OPTIMAL, paragraphs

_FORMATS = {"text": ".txt", "json": ".json", "markdown": ".md", "csv": ".csv", "html": ".html", "latex": ".tex"}
_MOST_ROWS = 1000


def _flag(help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="Output", show_default=False)


def _show(
    compute: Callable[[], Presentable],
    json: Annotated[bool, _flag("One JSON object, with every number whole.", "--json")] = False,
    format: Annotated[str | None, _flag(", ".join(_FORMATS) + ".", metavar="NAME")] = None,
    output: Annotated[
        Path | None, _flag("Write to a file; its extension picks the format.", "-o", "--output", metavar="FILE")
    ] = None,
    standalone: Annotated[bool, _flag("A whole LaTeX or HTML document.", "--standalone")] = False,
    all_rows: Annotated[bool, _flag(f"Print tables past {_MOST_ROWS:,} rows too.", "--all")] = False,
) -> Presentable:
    notation = _notation(json, format, output)
    with showing_progress():
        result = compute()
        if notation == "text" and not output:
            blocks = abridged(result.report(), None if all_rows else _MOST_ROWS, "--all prints everything.")
            finish = partial(_print, list(paragraphs(blocks)))
        else:
            content = getattr(result, f"to_{notation}")(*[standalone] * (notation in ("html", "latex")))
            finish = partial(files.write, output, content + "\n") if output else partial(print, content)
    finish()
    return result


def printing(command: Callable[..., Presentable], *, judges: bool = False) -> Callable[..., None]:
    """The command with the output flags. If it `judges`, a result that is false sets the exit status to 1."""

    @gaining(_show)
    @wraps(command)
    def run(**arguments: Any) -> None:
        flags = {name: arguments.pop(name) for name in ("json", "format", "output", "standalone", "all_rows")}
        if not _show(partial(command, **arguments), **flags) and judges:
            raise typer.Exit(1)

    return run


def _notation(json: bool, format: str | None, output: Path | None) -> str:
    if json and format not in (None, "json"):
        raise InputError("give --json or --format, not both")
    if json or format or not output:
        chosen = "json" if json else format or "text"
        if chosen not in _FORMATS:
            raise InputError(f"the formats are {', '.join(_FORMATS)}, not {quoted(chosen)}")
        return chosen
    for name, suffix in _FORMATS.items():
        if output.suffix.lower() == suffix:
            return name
    raise InputError(f"cannot write {quoted(output)}: the formats are {', '.join(_FORMATS.values())}")


def _print(blocks: list[tuple[Any, list[str]]]) -> None:
    if not sys.stdout.isatty():
        print("\n".join(line for _, lines in blocks for line in lines))
        return
    from rich.console import Console
    from rich.text import Text

    text = Text()  # never markup: a name such as [red] stays text
    for block, lines in blocks:
        for line in lines:
            text.append(
                line + "\n", "bold" if isinstance(block, Heading) else "green" if line.endswith(OPTIMAL) else ""
            )
    Console().print(text, soft_wrap=True, end="")
