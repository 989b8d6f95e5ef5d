"""Run the Graphviz that comes inside the pygraphviz wheel."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exactmdp.errors import DependencyError, InputError

_INSTALL = (
    "on Debian or Ubuntu run `apt-get install libglib2.0-0 libx11-6 libxext6 libxrender1 libexpat1 fontconfig "
    "fonts-dejavu-core`; on Fedora, `dnf install glib2 libX11 libXext libXrender fontconfig dejavu-sans-fonts`. "
    "A .dot file needs none of them"
)
_FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")


def render(source: str, format: str, engine: str) -> bytes:
    with _quietly():
        try:
            import pygraphviz
        except ImportError as error:
            raise DependencyError(f"the renderer cannot load ({error}); {_INSTALL}") from None
        if not _has_fonts():  # Graphviz would draw empty boxes, and call that success
            raise DependencyError(f"the renderer finds no fonts; {_INSTALL}")
        try:
            graph = pygraphviz.AGraph(string=source)
            if format == "png":
                graph.graph_attr.update(dpi="160", size=graph.graph_attr.get("size") or "60,60")
            return bytes(graph.draw(format=format, prog=engine))
        except ValueError as error:
            raise InputError(f"Graphviz cannot draw this as {format}: {error}") from None


def _has_fonts() -> bool:
    if sys.platform != "linux" or "FONTCONFIG_FILE" in os.environ:
        return True
    return any(next(Path(os.path.expanduser(folder)).rglob("*.[ot]t[fc]"), None) for folder in _FONT_FOLDERS)


@contextmanager
def _quietly() -> Iterator[None]:
    """The bundled fontconfig writes warnings about newer systems' settings straight to the error stream."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
