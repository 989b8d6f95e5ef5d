"""A matplotlib figure that needs no window and no pyplot, and in which text is never read as mathematics."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure

_OTHER_SCRIPTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "Hiragino Sans", "Arial Unicode MS")
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Picture(Figure):
    def to_bytes(self, format: str) -> bytes:
        with style(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
            self.savefig(
                file := io.BytesIO(), format=format, dpi=160, metadata=_UNDATED.get(format), bbox_inches="tight"
            )
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self.to_bytes("png")


@contextmanager
def style() -> Iterator[None]:
    installed = set(font_manager.fontManager.get_font_names())
    settings: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *(font for font in _OTHER_SCRIPTS if font in installed)],
        "font.size": 12,
        "text.parse_math": False,
        "text.usetex": False,
        "svg.hashsalt": "exactmdp",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with matplotlib.rc_context(settings):
        yield
