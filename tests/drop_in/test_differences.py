import re

import pytest

from tests.drop_in.harness.case import declaration_of
from tests.drop_in.harness.differences import PAGE, ROOT, differences, page


def test_the_page_is_current():
    assert PAGE.read_text() == page(), "Run `python -m tests.drop_in.harness.differences`."


@pytest.mark.parametrize("entry", differences(), ids=lambda entry: f"{entry.file}-{entry.what[:40]}")
def test_each_difference_has_a_reason_and_evidence(entry):
    assert entry.why
    assert all(declaration_of(name) for name in entry.types)
    assert entry.excuses or entry.test
    if entry.test:
        file, _, function = entry.test.partition("::")
        assert re.search(rf"^def {function}\(", (ROOT / file).read_text(), re.MULTILINE), entry.test
