from pathlib import Path

import pytest

from tests.support.golden import entries

FILES = sorted(Path(__file__).parent.rglob("golden/*.txt"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parents[1].name}/{path.stem}")
def test_every_golden_entry_belongs_to_a_test(path):
    """An entry that a renamed test leaves behind would never be compared."""
    source = (path.parents[1] / f"{path.stem}.py").read_text()
    assert not [name for name in entries(path) if f"def {name.partition('[')[0]}(" not in source]
