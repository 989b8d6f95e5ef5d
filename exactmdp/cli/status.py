"""Show progress on a terminal once work has taken a second."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from exactmdp.progress import listener

_PATIENCE = 1.0


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    latest: list[tuple[str, float | None]] = [("Working", None)]
    finished = threading.Event()

    def show() -> None:
        if finished.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        with Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
        ) as bar:
            known, unknown = bar.add_task("", total=1, visible=False), bar.add_task("", total=None, visible=False)
            while not finished.wait(0.1):
                task, done = latest[0]
                bar.update(known, description=task, completed=done or 0, visible=done is not None)
                bar.update(unknown, description=task, visible=done is None)

    token = listener.set(lambda task, done: latest.__setitem__(0, (task, done)))
    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        listener.reset(token)
