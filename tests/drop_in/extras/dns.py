"""Arguments of zones and record sets that upstream lacks."""

from tests.drop_in.cases.dns import record

CASES = [record("overwriting", {"rrdatas": ["192.0.2.1"], "overwrite": True})]
