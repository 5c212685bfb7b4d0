import pytest

from stratiform.sandbox.core import ApiError, timestamp
from stratiform.sandbox.protojson import duration, instant, seconds, without_zeros


@pytest.mark.parametrize(
    ("given", "spelled"),
    [("0s", "0s"), ("1000s", "1000s"), ("600.0s", "600s"), ("10.5s", "10.500s"), ("86400.000001s", "86400.000001s")],
)
def test_durations_have_0_3_or_6_decimals(given, spelled):
    assert duration(seconds(given, "field")) == spelled


@pytest.mark.parametrize(
    ("given", "spelled"),
    [("2030-01-01T01:00:00.000+01:00", "2030-01-01T00:00:00Z"), ("2030-01-01T00:00:00.5Z", "2030-01-01T00:00:00.500Z")],
)
def test_times_are_given_in_utc(given, spelled):
    assert timestamp(instant(given, "field")) == spelled


@pytest.mark.parametrize("given", ["", "2030-01-01T00:00:00", "2030-13-01T00:00:00Z", "0001-01-01T00:00:00+01:00"])
def test_what_is_no_instant_is_refused(given):
    with pytest.raises(ApiError, match="RFC 3339"):
        instant(given, "field")


def test_zeros_are_dropped_except_in_maps_and_optional_fields():
    message = {"a": 0, "kind": "KIND_UNSPECIFIED", "labels": {"x": ""}, "list": [{"flag": False, "b": ""}], "empty": {}}
    kept = {"labels": {"x": ""}, "list": [{"flag": False}], "empty": {}}
    assert without_zeros(message, maps={"labels"}, optional={"flag"}) == kept
