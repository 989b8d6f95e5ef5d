"""Run the Graphviz that comes inside the pygraphviz wheel."""

import os
import subprocess
import sys
from pathlib import Path

from exactmdp.errors import DependencyError, InputError
from exactmdp.notation.names import printable

_INSTALL = (
    "on Debian or Ubuntu run `apt-get install libglib2.0-0 libx11-6 libxext6 libxrender1 libexpat1 fontconfig "
    "fonts-dejavu-core`; on Fedora, `dnf install glib2 libX11 libXext libXrender fontconfig dejavu-sans-fonts`. "
    "A .dot file needs none of them"
)
_FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")
_CANNOT_LOAD = 3
_SCRIPT = f"""
import sys
try:
    import pygraphviz
except ImportError as error:
    print(error, file=sys.stderr)
    sys.exit({_CANNOT_LOAD})
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
if sys.argv[1] == "png":
    graph.graph_attr.update(dpi="160", size=graph.graph_attr.get("size") or "60,60")
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog=sys.argv[2]))
"""


def render(source: str, format: str, engine: str) -> bytes:
    """In a process of its own: Graphviz prints font warnings, ignores Ctrl-C, and can crash."""
    if not _has_fonts():  # Graphviz would draw empty boxes, and call that success
        raise DependencyError(f"the renderer finds no fonts; {_INSTALL}")
    done = subprocess.run(
        [sys.executable, "-P", "-c", _SCRIPT, format, engine], input=source.encode(), capture_output=True
    )
    reason = printable(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    if done.returncode == _CANNOT_LOAD:
        raise DependencyError(f"the renderer cannot load ({reason}); {_INSTALL}")
    if done.returncode or not done.stdout:
        raise InputError(f"Graphviz cannot draw this as {format}: {reason if done.returncode == 1 else 'it stopped'}")
    return done.stdout


def _has_fonts() -> bool:
    if sys.platform != "linux" or "FONTCONFIG_FILE" in os.environ:
        return True
    return any(next(Path(os.path.expanduser(folder)).rglob("*.[ot]t[fc]"), None) for folder in _FONT_FOLDERS)
