"""Rewrites the reference pages. Run it from the top of a checkout."""

from pathlib import Path

from stratiform.reference.pages import FOLDERS, pages

if __name__ == "__main__":
    written = pages(Path("examples/reference"))
    for stale in (page for folder in FOLDERS for page in Path("docs", folder).glob("*.md")):
        stale.unlink()
    for name, text in written.items():
        Path("docs", name).parent.mkdir(parents=True, exist_ok=True)
        Path("docs", name).write_text(text)
