import re
import subprocess
import sys

from tests.support.workspace import ROOT


def test_the_site_builds_with_no_broken_link(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    assert "The name is taken" in (tmp_path / "search" / "search_index.json").read_text()


def test_each_message_in_the_troubleshooting_page_is_one_that_we_give():
    source = " ".join(path.read_text() for path in (ROOT / "src").rglob("*.py"))
    headings = re.findall(r"^### (.*)", (ROOT / "docs/troubleshooting.md").read_text(), re.MULTILINE)
    assert headings
    patterns = {heading: ".*".join(re.escape(part.strip()) for part in heading.split("...")) for heading in headings}
    assert [heading for heading, pattern in patterns.items() if not re.search(pattern.strip(".*"), source)] == []
