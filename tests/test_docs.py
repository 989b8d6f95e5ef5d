"""The examples in the manual run, and print what it says.

A `pycon` block is a doctest, a `console` block lists commands with their output, a `python` block is run, and a
block with `title="NAME"` is a file that later blocks may read. `...` stands for any text.
"""

import doctest
import re
from pathlib import Path

import pytest

import exactmdp as em

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, command, write, request):
    text, names = page.read_text("utf-8"), {"em": em}
    if re.search(r"exactmdp draw|save_picture", text):
        request.getfixturevalue("renderer")
    for kind, title, body in re.findall(r'^```(\w+)(?: title="(.+)")?\n((?:.*\n)*?)```', text, re.MULTILINE):
        if title:
            write(title, body)
        elif kind == "python":
            exec(body, names)
        elif kind == "pycon":
            report = []
            test = doctest.DocTestParser().get_doctest(body, names, page.name, None, 0)
            assert (
                not doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False).failed
            ), "".join(report)
            names = test.globs
        for line, expected in re.findall(
            r"^\$ exactmdp (.*)\n((?:(?!\$ ).*\n)*)", body * (kind == "console"), re.MULTILINE
        ):
            _, out, err = command(line)
            assert doctest.OutputChecker().check_output(expected, out + err, FLAGS), f"{line}\n{out}{err}"


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "diagrams/README.md"], ids=lambda page: page.parent.name + "/" + page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [name for name in em.__all__ if getattr(em, name) is None or not re.search(rf"\b{name}\b", manual)] == []


def test_the_notebook_runs(renderer, tmp_path):
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "docs/tour.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    shown = {kind for cell in notebook.cells for output in cell.get("outputs", ()) for kind in output.get("data", ())}
    assert {"text/html", "image/svg+xml", "image/png"} <= shown
