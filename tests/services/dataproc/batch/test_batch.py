import pytest

from stratiform.values import dig
from tests.sandbox.dataproc.workloads import BATCHES
from tests.services.dataproc.workloads import BATCH, BATCH_PATH, FAILS, HANGS, LAST_LINE, batch
from tests.support.driver import problems, text_of


def with_properties(properties):
    return batch(runtime_config={"properties": properties})


def test_a_batch_that_fails_is_in_state_and_runs_again_in_the_next_apply(driver, sandbox):
    made = driver.resource(BATCH).apply(batch(**FAILS))
    assert made.errors.startswith("The batch load did not succeed")
    assert f"Operation: {made.state['operation']}" in made.errors
    assert made.errors.endswith(LAST_LINE)
    assert (made.tainted, made.state["state"]) == (True, "FAILED")
    made.converge(batch())
    assert sandbox.api("GET", BATCH_PATH)["state"] == "SUCCEEDED"


def test_what_google_fills_into_omitted_blocks_is_no_change(driver, sandbox):
    made = driver.create(BATCH, batch())
    assert dig(made.state, "runtime_config.version") == "2.2.60"
    made.converge(batch(deletion_policy="ABANDON"))
    driver.resource(BATCH).import_("us-central1/load").converge(batch())
    assert made.action(batch(environment_config={"execution_config": {"ttl": "4h"}})) == "update"
    assert len(sandbox.writes()) == 1


def test_properties_are_compared_with_the_live_ones_under_either_spelling(driver, sandbox):
    made = driver.create(BATCH, with_properties({"spark.team": "data"}))
    assert dig(made.state, "runtime_config.effective_properties")["spark:spark.team"] == "data"
    assert made.action(batch()) == "replace"
    for each in (made, driver.resource(BATCH).import_("demo/us-central1/load")):
        assert each.action(with_properties({"spark.team": "data"})) == "none"
        assert each.action(with_properties({"spark:spark.team": "data"})) == "none"
        assert each.action(with_properties({"spark.team": "web"})) == "replace"


def test_an_empty_timeouts_block_saves_an_imported_batchs_properties(driver, sandbox):
    config = with_properties({"spark.team": "data"})
    driver.create(BATCH, config)
    imported = driver.resource(BATCH).import_("us-central1/load").converge(config | {"timeouts": {}})
    assert (dig(imported.state, "runtime_config.properties"), len(sandbox.writes())) == ({"spark.team": "data"}, 1)


def test_a_batch_with_no_id_gets_a_new_one_for_each_run(driver, sandbox):
    made, names = driver.resource(BATCH), set()
    for run in ("first", "second"):
        made.converge(batch(batch_id=None, labels={"run": run}))
        [live] = sandbox.api("GET", BATCHES)["batches"]
        assert (live["name"], live["labels"]["run"]) == (made.state["id"], run)
        names.add(live["name"])
    assert len(names) == 2


def test_a_destroy_waits_for_a_running_batch_and_then_says_how_to_cancel_it(driver, sandbox):
    made = driver.resource(BATCH).apply(batch(timeouts={"create": "1s", "delete": "50ms"}, **HANGS))
    assert "The batch goes on. To wait longer, set `timeouts.create`." in made.errors
    assert "`gcloud dataproc batches cancel load --region us-central1 --project demo`" in made.destroy().errors
    sandbox.api("POST", f"/dataproc/v1/{made.state['operation']}:cancel")
    made.state["timeouts"] = None
    assert made.destroy().state is None
    assert sandbox.refusal("GET", BATCH_PATH).status == 404


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"location": None}, "Set `location`."),
        ({"pyspark_batch": {"args": ["x"]}}, "Set `main_python_file_uri`."),
        ({"batch_id": "Load_1"}, "4 to 63 lower-case letters"),
    ],
)
def test_validation(edit, message):
    assert message in text_of(problems(BATCH, batch(**edit)), "error")
