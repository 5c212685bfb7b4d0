import pytest

from stratiform.reference.pages import FOLDERS, pages
from tests.support.workspace import ROOT, Workspace

DOCS, EXAMPLES = ROOT / "docs", ROOT / "examples" / "reference"


def test_the_reference_pages_are_current():
    committed = [DOCS / "index.md", *(page for folder in FOLDERS for page in (DOCS / folder).glob("*.md"))]
    assert {str(page.relative_to(DOCS)): page.read_text() for page in committed} == pages(EXAMPLES), "run `make docs`"


@pytest.mark.cli
def test_the_reference_examples_apply(workspace):
    space = workspace("terraform")
    for example in EXAMPLES.rglob("*.tf"):
        space.write(example.read_text(), f"{example.parent.name}-{example.name}")
    space.apply()
    space.assert_empty_plan()
    space.destroy()


@pytest.mark.cli
def test_the_examples_are_formatted():
    Workspace(ROOT / "examples", "tofu", {}).run("fmt", "-check", "-diff", "-recursive")
