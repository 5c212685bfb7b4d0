import pytest

from stratiform.values import dig
from tests.services.composer.environments import THREE, TYPE, environment, live

OLD, NEW = "composer-2.9.7-airflow-2.9.3", "composer-2.11.3-airflow-2.10.2"
BOUND = "sandbox-requires-airflow"
BLOCKING = {"airflow_config_overrides": {"sandbox-blocking_conflict": "1"}}


def pinned(image, airflow_versions, **others):
    return environment(image, software={"pypi_packages": {BOUND: airflow_versions, **others}})


def upgrade(driver, sandbox, before, after):
    """The resource after the apply, and the last word of each request that it made."""
    airflow = driver.create(TYPE, before)
    sandbox.clear_requests()
    airflow.apply(after)
    sent = [write["query"].get("updateMask") or write["path"].replace(":", ".") for write in sandbox.writes()]
    return airflow, [words.rpartition(".")[2] for words in sent]


@pytest.mark.parametrize(
    ("before", "after", "order"),
    [
        (environment(OLD), environment(NEW), ["checkUpgrade", "imageVersion"]),
        (pinned(OLD, ">=2.9"), pinned(NEW, ">=2.10"), ["checkUpgrade", "imageVersion", "pypiPackages"]),
        (pinned(OLD, "<2.10"), pinned(NEW, ">=2.9"), ["checkUpgrade", "pypiPackages", "checkUpgrade", "imageVersion"]),
        (pinned(OLD, "<2.10"), environment(NEW), ["checkUpgrade", "pypiPackages", "checkUpgrade", "imageVersion"]),
        (
            environment(OLD, software=BLOCKING),
            environment(NEW),
            ["checkUpgrade", "airflowConfigOverrides", "checkUpgrade", "imageVersion"],
        ),
    ],
)
def test_the_check_chooses_the_order(driver, sandbox, before, after, order):
    airflow, sent = upgrade(driver, sandbox, before, after)
    assert (airflow.errors, sent) == ("", order)
    assert airflow.action(after) == "none"


@pytest.mark.parametrize(
    ("before", "after", "order", "reason"),
    [
        (pinned(OLD, "<2.10"), pinned(NEW, "<2.10"), ["checkUpgrade"], "needs apache-airflow<2.10"),
        (pinned(OLD, "<2.10"), pinned(NEW, "<2.10", humanize=""), ["checkUpgrade"], "needs apache-airflow<2.10"),
        (pinned(OLD, "<2.10"), pinned(NEW, ">=2.10"), ["checkUpgrade", "pypiPackages"], "Neither order works"),
        (environment(OLD, software=BLOCKING), environment(NEW, software=BLOCKING), ["checkUpgrade"], "not supported"),
    ],
)
def test_if_no_order_works_nothing_changes(driver, sandbox, before, after, order, reason):
    airflow, sent = upgrade(driver, sandbox, before, after | {"labels": {"team": "data"}})
    assert sent == order
    assert reason in airflow.errors
    assert "Nothing was changed" in airflow.errors
    assert airflow.action(before) == "none"


def test_new_pins_that_conflict_too_stop_the_upgrade_and_are_in_state(driver, sandbox):
    airflow, sent = upgrade(driver, sandbox, pinned(OLD, "<2.10"), pinned(NEW, "==2.9.3"))
    assert sent == ["checkUpgrade", "pypiPackages", "checkUpgrade"]
    assert "The image is unchanged" in airflow.errors
    software = dig(airflow.state, "config.software_config")[0]
    assert (software["image_version"], software["pypi_packages"]) == (OLD, {BOUND: "==2.9.3"})


def test_a_conflict_that_does_not_block_is_a_warning(driver, sandbox):
    software = {"airflow_config_overrides": {"sandbox-conflict": "1"}}
    airflow, _ = upgrade(driver, sandbox, environment(OLD, software=software), environment(NEW, software=software))
    assert "sandbox-conflict is not supported" in airflow.warnings
    assert live(sandbox, "config.softwareConfig.imageVersion") == NEW


@pytest.mark.parametrize(
    ("fault", "image", "said"),
    [
        ({"action": "error", "status": 403}, NEW, "goes ahead unchecked"),
        ({"action": "fail_operation"}, OLD, "could not finish the operation"),
    ],
)
def test_a_forbidden_check_is_skipped_and_a_failed_one_stops_the_upgrade(driver, sandbox, fault, image, said):
    sandbox.fault(path=":checkUpgrade", **fault)
    airflow, _ = upgrade(driver, sandbox, environment(OLD), environment(NEW))
    assert said in airflow.warnings + airflow.errors
    assert dig(airflow.state, "config.software_config.image_version") == image
    assert live(sandbox, "config.softwareConfig.imageVersion") == image


@pytest.mark.parametrize("image", [THREE, "composer-2-airflow-1"])
def test_an_impossible_move_is_refused_at_plan_and_never_replaces(driver, sandbox, image):
    airflow, sent = upgrade(driver, sandbox, environment(NEW), environment(image))
    assert "snapshots save" in airflow.errors
    assert f'set `image_version = "{NEW}"`' in airflow.errors
    assert airflow.errors.count("destroy") == airflow.errors.count("`-refresh=false`") == 1
    assert sent == []


FIRST, LATER = "composer-3-airflow-2.9.3-build.7", "composer-3-airflow-2.10.5-build.9"


def test_composer_3_rolls_back_to_an_image_that_google_lists(driver, sandbox):
    airflow = driver.create(TYPE, environment(FIRST)).converge(environment(LATER))
    assert airflow.action(environment("composer-3-airflow-2.9.3-build.8")) == "update"
    assert f"this one has {FIRST}" in airflow.warnings
    sandbox.clear_requests()
    assert not airflow.converge(environment(FIRST)).diagnostics
    assert [write["method"] for write in sandbox.writes()] == ["PATCH"]
    assert live(sandbox, "config.softwareConfig.imageVersion") == FIRST


@pytest.mark.parametrize(
    ("before", "after", "refusal"),
    [
        (NEW, OLD, "Cannot downgrade"),
        (NEW, "composer-2.9.0-airflow-2.10.2", "Cannot downgrade"),
        (NEW, "composer-2.11.3-airflow-2.9", "Cannot downgrade"),
        (LATER, "composer-3-airflow-2.10.5-build.8", "Cannot downgrade"),
        (LATER, "composer-3-airflow-3", "major versions"),
    ],
)
def test_a_doubtful_move_warns_and_google_decides(driver, sandbox, before, after, refusal):
    airflow, _ = upgrade(driver, sandbox, environment(before), environment(after))
    assert "Google may refuse this" in airflow.warnings
    assert refusal in airflow.errors
    assert airflow.action(environment(before)) == "none"


@pytest.mark.parametrize(
    ("before", "after"), [(OLD, "composer-latest-airflow-2.10"), (LATER, "composer-3-airflow-2.11.1-build.2")]
)
def test_an_upgrade_draws_no_warning(driver, before, after):
    airflow = driver.create(TYPE, environment(before))
    assert (airflow.action(environment(after)), airflow.warnings) == ("update", "")


def test_an_alias_matches_the_image_that_it_gave_and_a_longer_number_is_another_image(driver, sandbox):
    airflow = driver.create(TYPE, environment("composer-2-airflow-2"))
    given = live(sandbox, "config.softwareConfig.imageVersion")
    assert dig(airflow.state, "config.software_config.image_version") == given != "composer-2-airflow-2"
    for each in (airflow, driver.resource(TYPE).import_("airflow")):
        assert each.action(environment("composer-2-airflow-2")) == each.action(environment(given)) == "none"
    assert "-airflow-2.1" in given
    assert airflow.action(environment("composer-2-airflow-2.1")) == "update"
