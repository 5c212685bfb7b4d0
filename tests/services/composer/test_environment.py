import pytest

from stratiform.cloud import operations
from stratiform.engine import Update
from stratiform.values import UNKNOWN, dig
from tests.sandbox.composer import calls
from tests.services.composer.environments import ACCOUNT, ID, ONE, THREE, TWO, TYPE, URL, environment, live, masks

NETWORK_MASK = "config.nodeConfig.network,config.nodeConfig.subnetwork"
ATTACHMENT_MASK = "config.nodeConfig.composerNetworkAttachment"
ON_DEFAULT = {"network": "default", "subnetwork": "default"}
SEVERAL = environment(
    software={"env_variables": {"STAGE": "live"}},
    environment_size="ENVIRONMENT_SIZE_MEDIUM",
    workloads_config={"worker": {"max_count": 5}},
    top={"labels": {"team": "data"}},
)


def three(**nodes):
    return environment(THREE, node_config=nodes)


@pytest.fixture
def other_network(driver):
    driver.create("google_compute_network", {"name": "other"})
    return {"network": "other", "subnetwork": "other"}


def test_several_changes_go_one_to_a_patch_in_order(driver, sandbox):
    driver.create(TYPE, environment()).converge(SEVERAL)
    expected = ["config.softwareConfig.envVariables", "config.workloadsConfig", "config.environmentSize", "labels"]
    assert masks(sandbox) == expected
    assert live(sandbox, "config.workloadsConfig.worker.minCount") == 1


def test_state_records_how_far_a_series_got(driver, sandbox):
    airflow = driver.create(TYPE, environment())
    sandbox.fault(method="PATCH", path="environments", action="fail_operation", skip=2, times=1)
    assert "/operations/" in airflow.apply(SEVERAL).errors
    assert dig(airflow.state, "config.workloads_config.worker.max_count") == 5
    assert dig(airflow.state, "config.environment_size") == "ENVIRONMENT_SIZE_SMALL"
    assert not airflow.state["labels"]
    sandbox.clear_requests()
    airflow.converge(SEVERAL)
    assert masks(sandbox) == ["config.environmentSize", "labels"]


def test_high_resilience_comes_after_its_workloads_and_goes_before_them(driver, sandbox):
    def sized(mode, count):
        return environment(resilience_mode=mode, workloads_config={"scheduler": {"count": count}})

    airflow = driver.create(TYPE, environment())
    airflow.converge(sized("HIGH_RESILIENCE", 2)).converge(sized("STANDARD_RESILIENCE", 1))
    workloads, resilience = "config.workloadsConfig", "config.resilienceMode"
    assert masks(sandbox) == [workloads, resilience, resilience, workloads]


def test_a_resize_that_did_not_take_is_an_error(driver, monkeypatch):
    airflow = driver.create(TYPE, environment())
    # As if Google had answered with success and done nothing.
    monkeypatch.setattr(Update, "request", lambda *_: None)
    airflow.apply(environment(environment_size="ENVIRONMENT_SIZE_LARGE"))
    assert "`config[0].environment_size` still differs" in airflow.errors
    assert dig(airflow.state, "config.environment_size") == "ENVIRONMENT_SIZE_SMALL"


def test_a_change_that_someone_else_made_after_the_plan_is_no_error(driver, sandbox, monkeypatch):
    airflow, larger = driver.create(TYPE, environment()), environment(environment_size="ENVIRONMENT_SIZE_LARGE")
    driver.resource(TYPE).import_(ID).converge(larger)
    monkeypatch.setattr(airflow, "refresh", lambda: None)
    assert airflow.apply(larger).errors == ""
    assert sandbox.writes()[-1]["status"] == 400


@pytest.mark.parametrize("step", [lambda airflow: airflow.apply(SEVERAL), lambda airflow: airflow.destroy()])
def test_a_write_waits_for_someone_elses_update(driver, sandbox, monkeypatch, step):
    airflow = driver.create(TYPE, environment())
    sandbox.fault(method="PATCH", path="environments", action="stall_operation", times=1)
    theirs = sandbox.api("PATCH", URL, {"labels": {"by": "others"}}, updateMask="labels.by")
    rounds = operations.rounds

    def ending_theirs_after_one_look(client):
        for _ in rounds(client):
            yield
            sandbox.clear_faults()
            sandbox.api("GET", f"/composer/v1/{theirs['name']}")

    monkeypatch.setattr(operations, "rounds", ending_theirs_after_one_look)
    assert step(airflow).errors == ""
    assert {write["status"] for write in sandbox.writes()} == {200}


def test_an_update_has_its_own_timeout(driver, sandbox):
    limits = {"timeouts": {"create": "1h", "update": "0.3s"}}
    airflow = driver.create(TYPE, environment(top=limits))
    sandbox.fault(method="PATCH", path="environments", action="stall_operation")
    assert "Timed out" in airflow.apply(SEVERAL | limits).errors


def test_composer_3_detaches_before_it_attaches(driver, sandbox, other_network):
    airflow = driver.create(TYPE, three())
    for nodes, expected in [
        (ON_DEFAULT, [NETWORK_MASK]),
        (other_network, [NETWORK_MASK] * 2),
        ({"composer_network_attachment": "first"}, [NETWORK_MASK, ATTACHMENT_MASK]),
        ({"composer_network_attachment": "second"}, [ATTACHMENT_MASK] * 2),
        (ON_DEFAULT, [ATTACHMENT_MASK, NETWORK_MASK]),
    ]:
        sandbox.clear_requests()
        airflow.converge(three(**nodes))
        assert masks(sandbox) == expected


def test_empty_text_leaves_out_the_other_way_of_connecting(driver, sandbox):
    blank = dict.fromkeys(("network", "subnetwork", "composer_network_attachment"), "")
    airflow = driver.create(TYPE, three(**blank | ON_DEFAULT))
    for nodes, key in (
        ({"composer_network_attachment": "first"}, "composerNetworkAttachment"),
        (ON_DEFAULT, "network"),
    ):
        applied = dig(airflow.apply(three(**blank | nodes)).state, "config.node_config")[0]
        assert {name for name in blank if applied[name]} == nodes.keys()
        assert live(sandbox, "config.nodeConfig").keys() & {"network", "composerNetworkAttachment"} == {key}


def test_a_failed_attach_leaves_state_detached(driver, sandbox, other_network):
    airflow = driver.create(TYPE, three(**ON_DEFAULT))
    sandbox.fault(method="PATCH", path="environments", action="fail_operation", skip=1, times=1)
    assert airflow.apply(three(**other_network)).errors
    assert not dig(airflow.state, "config.node_config.network")
    airflow.converge(three(**other_network))


@pytest.mark.parametrize(
    ("nodes", "advice"),
    [
        ({"network": "other"}, "set `subnetwork` too"),
        ({"subnetwork": "other"}, "Set `network` too"),
        ({**ON_DEFAULT, "composer_network_attachment": "first"}, "not both"),
    ],
)
def test_half_a_connection_is_refused_before_detaching(driver, sandbox, nodes, advice):
    assert advice in driver.create(TYPE, three(**ON_DEFAULT)).apply(three(**nodes)).errors
    assert masks(sandbox) == []


@pytest.mark.parametrize(("image", "action"), [(ONE, "replace"), (TWO, "replace"), (THREE, "update")])
def test_only_composer_3_moves_network_in_place(driver, image, action):
    airflow = driver.create(TYPE, environment(image, node_config=ON_DEFAULT))
    for spelled in (image, None, UNKNOWN):
        assert airflow.action(environment(spelled, node_config={"network": "b", "subnetwork": "b"})) == action


@pytest.mark.parametrize("image", [ONE, TWO])
def test_an_unchanged_private_environment_is_never_replaced(driver, image):
    policy = {"cluster_ipv4_cidr_block": "/17", "use_ip_aliases": image == ONE}
    config = environment(image, private_environment_config={}, node_config={"ip_allocation_policy": policy})
    airflow = driver.create(TYPE, config)
    assert dig(airflow.state, "config.private_environment_config.master_ipv4_cidr_block") == "172.16.0.0/23"
    airflow.converge(config | {"labels": {"team": "data"}})
    assert driver.resource(TYPE).import_(ID).action(config) == "none"


def test_a_range_that_may_be_googles_choice_does_not_replace_an_adopted_environment(driver):
    def with_policy(**policy):
        return environment(node_config={"ip_allocation_policy": policy})

    ours = driver.create(TYPE, with_policy(cluster_ipv4_cidr_block="/17", services_ipv4_cidr_block="/22"))
    without = with_policy(cluster_ipv4_cidr_block="/17")
    assert ours.action(without) == "replace"
    adopted = driver.resource(TYPE).import_(ID)
    assert adopted.action(without) == "none"
    adopted.converge(without | {"labels": {"team": "data"}})
    assert adopted.action(with_policy(cluster_ipv4_cidr_block="/17", services_ipv4_cidr_block="/23")) == "replace"


@pytest.mark.parametrize(
    "config",
    [
        environment(software={"python_version": "3"}, node_config={"ip_allocation_policy": {"use_ip_aliases": True}}),
        environment(data_retention_config={"airflow_metadata_retention_config": {}}),
        environment(data_retention_config={"task_logs_retention_config": {}}),
        environment(" COMPOSER-latest-airflow-2 ", top={"region": "US-CENTRAL1"}),
    ],
)
def test_what_google_implies_or_fills_in_is_no_change(driver, config):
    assert driver.create(TYPE, environment()).action(config) == "none"


def test_removing_a_block_switches_its_feature_off_for_good(driver, sandbox):
    snapshots = {"enabled": True, "snapshot_location": "gs://dags/snapshots", "snapshot_creation_schedule": "0 4 * * *"}
    access = {"enabled": True, "cidr_blocks": [{"cidr_block": "192.0.2.0/24"}]}
    config = environment(
        recovery_config={"scheduled_snapshots_config": snapshots}, master_authorized_networks_config=access
    )
    driver.create(TYPE, config).converge(environment())
    assert not live(sandbox, "config.recoveryConfig.scheduledSnapshotsConfig.enabled")
    assert not live(sandbox, "config.masterAuthorizedNetworksConfig.enabled")


def test_respelled_values_are_no_change(driver, sandbox):
    window = {"start_time": "2030-01-01T03:00:00+02:00", "end_time": "2030-01-01T05:00:00Z", "recurrence": "freq=daily"}
    nodes = {
        "zone": "US-CENTRAL1-B",
        "machine_type": "n1-standard-2",
        "oauth_scopes": ["cloud-platform"],
        "service_account": "projects/demo/serviceAccounts/airflow@demo.iam.gserviceaccount.com",
    }
    top = {"storage_config": {"bucket": "gs://dags/"}}
    driver.create(TYPE, environment(ONE, node_config=nodes, maintenance_window=window, database_config={}, top=top))
    assert live(sandbox, "config.nodeConfig.machineType").endswith("/us-central1-b/machineTypes/n1-standard-2")


def test_a_private_block_on_a_public_environment_does_not_pass_in_silence(driver, sandbox):
    airflow = driver.create(TYPE, environment())
    assert airflow.action(environment(private_environment_config={"enable_private_endpoint": False})) == "none"
    assert "The environment is not private" in airflow.warnings
    ignored = environment(private_environment_config=dig(airflow.state, "config.private_environment_config"))
    assert (airflow.action(ignored), airflow.warnings) == ("none", "")
    assert airflow.action(environment(private_environment_config={})) == "replace"
    airflow.converge(environment(private_environment_config={"cloud_composer_connection_subnetwork": "default"}))
    private = live(sandbox, "config.privateEnvironmentConfig")
    assert private["networkingType"] == "PRIVATE"
    assert private["cloudComposerConnectionSubnetwork"] == "projects/demo/regions/us-central1/subnetworks/default"


def test_an_argument_of_another_generation_is_judged_by_the_live_image(driver):
    airflow = driver.create(TYPE, environment())
    airflow.plan(environment(None, enable_private_builds_only=True))
    assert "is for Composer 3, and this is Composer 2" in airflow.errors
    airflow.plan(environment(None, node_count=4))
    assert "is for Composer 1, and this is Composer 2" in airflow.errors


@pytest.mark.parametrize(
    ("image", "edited"),
    [
        (TWO, environment(node_config={"disk_size_gb": 50})),
        (TWO, environment(software={"python_version": "2"})),
        (TWO, environment(private_environment_config={"web_server_ipv4_cidr_block": "172.31.240.0/24"})),
        (ONE, environment(ONE, resilience_mode="HIGH_RESILIENCE")),
        (ONE, environment(None, node_config={"disk_size_gb": 50})),
    ],
)
def test_an_argument_that_the_image_refuses_does_not_cost_the_environment(driver, sandbox, image, edited):
    airflow = driver.create(TYPE, environment(image))
    sandbox.clear_requests()
    assert "Not available in" in airflow.apply(edited).errors
    assert "Not available in" in driver.resource(TYPE).apply(edited | {"name": "new"}).errors
    assert sandbox.writes() == []


def test_a_composer_1_environment_with_no_image_configured_is_updated_and_warns_before_a_replacement(driver):
    airflow = driver.create(TYPE, environment("composer-latest-airflow-1", software={"python_version": "2"}))
    airflow.converge(environment(None, node_count=4, software={"python_version": "2"}))
    assert airflow.action(environment(None, node_config={"tags": ["airflow"]})) == "replace"
    assert "may be a newer Composer" in airflow.warnings


@pytest.mark.parametrize("image", [TWO, None])
def test_what_later_generations_imply_is_not_sent_to_them(driver, image):
    nodes = {"ip_allocation_policy": {"use_ip_aliases": True}}
    assert not driver.create(TYPE, environment(image, software={"python_version": "3"}, node_config=nodes)).diagnostics


ZEROS = {"cpu": 0, "memory_gb": 0, "count": 0}
BLANK_WORKLOADS = {
    "scheduler": ZEROS,
    "dag_processor": ZEROS,
    "triggerer": ZEROS | {"count": 1},
    "worker": {"storage_gb": 0, "min_count": 0, "max_count": 0},
}


@pytest.mark.parametrize(
    "config",
    [
        environment(ONE, node_config={"disk_size_gb": 0}, software={"scheduler_count": 0}),
        environment(ONE, web_server_config={"machine_type": ""}, top={"storage_config": {"bucket": ""}}),
        environment(THREE, workloads_config=BLANK_WORKLOADS),
    ],
)
def test_zero_and_empty_text_leave_the_choice_to_google(driver, config):
    driver.create(TYPE, config)
    assert driver.resource(TYPE).import_(ID).action(config) == "none"


@pytest.mark.parametrize("target", [ID, "demo/us-central1/airflow", "airflow"])
def test_import(driver, sandbox, target):
    created = driver.create(TYPE, SEVERAL | {"labels": None})
    sandbox.clear_requests()
    imported = driver.resource(TYPE).import_(target).converge(SEVERAL | {"labels": None})
    assert (imported.state["gke_endpoint"], sandbox.writes()) == (created.state["gke_endpoint"], [])


@pytest.mark.parametrize("config", [{}, {"software_config": {}}])
def test_google_chooses_all_that_is_left_out(driver, config):
    airflow = driver.create(TYPE, {"name": "airflow", "config": {"node_config": {"service_account": ACCOUNT}} | config})
    assert dig(airflow.state, "config.software_config.image_version").startswith("composer-3-")
    assert (airflow.state["pending_pypi_packages"], airflow.diagnostics) == ({}, [])


def test_deleted_behind_our_back(driver):
    airflow = driver.create(TYPE, environment())
    driver.resource(TYPE).import_(ID).destroy()
    assert airflow.action(environment()) == "create"


def test_a_failed_create_gives_the_innermost_reason_and_the_operation(driver, sandbox):
    nested = 'Deployment failed: {"ResourceErrorCode":"400","ResourceErrorMessage":{"message":"No addresses left."}}'
    sandbox.fault(method="POST", path="environments", action="fail_operation", message=nested, times=1)
    airflow = driver.resource(TYPE).apply(environment())
    assert ": No addresses left.\n\nOperation: projects/demo/locations/us-central1/operations/" in airflow.errors
    assert (airflow.state["id"], airflow.action(environment())) == (ID, "replace")
    assert "is in state ERROR" in airflow.warnings
    airflow.converge(environment())


def test_a_create_that_times_out_is_kept_and_resumed(driver, sandbox):
    sandbox.fault(method="POST", path="environments", action="stall_operation")
    config = environment(software={"pypi_packages": {"humanize": ""}})
    airflow = driver.resource(TYPE).apply(config | {"timeouts": {"create": "2s"}})
    assert "Timed out" in airflow.errors
    assert airflow.state["pending_pypi_packages"] == {"humanize": ""}
    sandbox.clear_faults()
    assert airflow.refresh()["gke_endpoint"]
    assert "untaint" in airflow.warnings
    airflow.tainted = False
    airflow.converge(config)
    assert [write["method"] for write in sandbox.writes()] == ["POST", "PATCH"]


def test_destroy_names_what_it_leaves_and_deletes_none_of_it(driver, sandbox):
    airflow = driver.create(TYPE, environment())
    bucket = dig(airflow.state, "storage_config.bucket")
    assert f"gcloud storage rm --recursive gs://{bucket}" in airflow.destroy().warnings
    assert "gcloud compute disks list --project demo" in airflow.warnings
    assert sandbox.api("GET", f"/storage/v1/b/{bucket}")["name"] == bucket

    own = driver.create(TYPE, environment(THREE, top={"storage_config": {"bucket": "dags"}})).destroy()
    assert "gs://dags" in own.warnings
    assert "gcloud" not in own.warnings


def test_a_bucket_that_is_named_like_composers_own_is_still_the_users(driver):
    reused = {"storage_config": {"bucket": "us-central1-earlier-0123abcd-bucket"}}
    assert "gcloud storage rm" not in driver.create(TYPE, environment(top=reused)).destroy().warnings


def test_the_longest_name_and_the_largest_size(driver, sandbox):
    driver.create(TYPE, environment(name="a" * 64, environment_size="ENVIRONMENT_SIZE_X_EXTRA_LARGE"))
    made = sandbox.api("GET", URL.replace("airflow", "a" * 64))
    assert made["config"]["environmentSize"] == "ENVIRONMENT_SIZE_X_EXTRA_LARGE"


def test_a_malformed_attachment_does_not_cost_the_connection(driver, sandbox):
    airflow = driver.create(TYPE, three(**ON_DEFAULT))
    assert airflow.apply(three(composer_network_attachment="projects/demo/networkAttachments/a")).errors
    assert live(sandbox, "config.nodeConfig.network") == "projects/demo/global/networks/default"


def test_an_update_keeps_labels_that_others_set_after_the_plan(driver, sandbox, monkeypatch):
    airflow = driver.create(TYPE, environment(top={"labels": {"team": "data", "old": "yes"}}))
    sandbox.api("PATCH", URL, {"labels": {"by": "others"}}, updateMask="labels.by")
    monkeypatch.setattr(airflow, "refresh", lambda: None)
    assert airflow.apply(environment(top={"labels": {"team": "ml"}})).errors == ""
    assert live(sandbox, "labels") == {"team": "ml", "by": "others", "goog-terraform-provisioned": "true"}


def test_an_update_keeps_settings_that_have_no_argument(driver, sandbox):
    rbac = {"bindings": [{"role": "Viewer", "members": ["group:readers@example.com"]}]}
    software = {"airflowRbacConfig": rbac, "auditLogsReplicationMode": "AUDIT_LOGS_REPLICATION_ENABLED"}
    calls.create(sandbox, THREE, "airflow", softwareConfig=software, nodeConfig={"serviceAccount": ACCOUNT})
    edits = {"env_variables": {"A": "1"}, "web_server_plugins_mode": "DISABLED", "pypi_packages": {"humanize": ""}}
    driver.resource(TYPE).import_(ID).converge(environment(THREE, software=edits, node_config=ON_DEFAULT))
    assert software.items() <= live(sandbox, "config.softwareConfig").items()
