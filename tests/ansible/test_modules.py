"""The modules, in this process."""

import json
import re

import pytest

from stratiform.catalog import RESOURCES
from stratiform.schema import Kind
from stratiform.values import dig, put
from tests.drop_in.cases.instance import RAW_KEY, TEMPLATE
from tests.drop_in.harness import case as cases
from tests.failures.subjects import COMPUTE, DNS, SUBJECTS, prepare
from tests.services.dataproc.clusters import LEGACY, PATH, POLICY, TYPE, cluster, masks

VM, RECORDS = "google_compute_instance_from_template", "stratiform_dns_records"


def identity(type_name, options, info=False):
    """Just the options that name the object, for its module or for its _info module."""
    resource, named = RESOURCES[type_name].resource, {}
    for name in resource.path_arguments:
        source = resource.copied_from.get(name, name)
        put(named, [name] if info else source.split("."), dig(options, source))
    return named


def workers(count):
    return cluster(worker_config={"num_instances": count})


@pytest.mark.parametrize("type_name", RESOURCES)
def test_the_life_of_each_type(type_name, task, changes, sandbox):
    prepare(sandbox, type_name)
    subject = SUBJECTS[type_name]
    options = subject.config("s-one")
    assert task(type_name, identity(type_name, options, info=True), info=True)["resources"] == []
    assert [changes(type_name, options), changes(type_name, options)] == [True, False]
    assert subject.live(sandbox) == ["s-one"]
    for done in range(1, len(subject.edits) + 1):
        options = subject.config("s-one", *subject.edits[:done])
        diff = task(type_name, options, check=True)["diff"]
        assert diff["before"] != diff["after"]
        assert [changes(type_name, options), changes(type_name, options)] == [True, False]
    result = task(type_name, options)
    assert result["diff"]["before"] == result["diff"]["after"] != {}
    [found] = task(type_name, identity(type_name, options, info=True), info=True)["resources"]
    assert found["id"] == result["resource"]["id"]
    assert [changes(type_name, options, state="absent") for _ in range(2)] == [True, False]
    assert subject.live(sandbox) == []


def as_options(fields, config, made):
    """A drop-in case's configuration as a task would have it."""

    def convert(field, value):
        if not field.fields:
            reference = r"\$\{(\w+\.[\w-]+)\.(\w+)\}"
            return json.loads(re.sub(reference, lambda found: made[found[1]][found[2]], json.dumps(value)))
        blocks = [as_options(field.fields, each, made) for each in (value if isinstance(value, list) else [value])]
        return blocks if field.kind is Kind.BLOCKS else next(iter(blocks), None)

    return {field.name: convert(field, config[field.name]) for field in fields if field.name in config}


def only(paths, options):
    """Just the options that these paths lead to, or the lists and maps that hold them."""
    picked = {}
    for path in paths:
        steps, value = [], options
        for step in cases.without_indices(path).split("."):
            if isinstance(value, dict):
                steps, value = [*steps, step], value[step]
        put(picked, steps, value)
    return picked


def _named_by(case):
    name = case.declaration.path_arguments[-1]
    return case.declaration.copied_from.get(name, name)


@pytest.mark.parametrize("service", cases.SERVICES)
def test_no_argument_is_lost_by_leaving_it_out(service, task, sandbox):
    """The drop-in cases set every argument. Each update gives only what it changes, and must leave the rest."""
    module, made = cases.load(service), {}
    getattr(module, "prepare", lambda _: None)(sandbox)

    def run(case, options):
        result = task(case.type, options)
        assert "msg" not in result, (case.address, result["msg"])
        return result

    # A task cannot find an object whose name is left to chance.
    chosen = [case for case in module.CASES if not case.is_data and dig(case.config, _named_by(case))]
    for case in chosen:
        options = as_options(case.declaration.fields, case.config, made)
        made[case.address] = run(case, options)["resource"]
        for again in (options, identity(case.type, made[case.address])):
            assert run(case, again)["actions"] == [], case.address
    for case in chosen:
        for update in case.updates:
            if None in update.values() or update.keys() & set(case.declaration.path_arguments):
                break
            case = case.edited(update)
            options = as_options(case.declaration.fields, case.config, made)
            local = {field.name for field in case.declaration.fields if field.api is None} & options.keys()
            run(case, only([*update, *local], options) | identity(case.type, made[case.address]))
            assert run(case, options)["actions"] == [], case.address


def test_an_update_sends_only_what_the_task_names(changes, task, sandbox):
    changes("google_dataproc_autoscaling_policy", POLICY)
    built = cluster(
        labels={"team": "data"},
        gce_cluster_config={"internal_ip_only": True, "tags": ["etl"]},
        lifecycle_config={"idle_delete_ttl": "1h"},
        secondary_worker_config={"num_instances": 1},
        software_config=LEGACY,
    )
    assert [changes(TYPE, built), changes(TYPE, built)] == [True, False]
    foreseen = task(TYPE, workers(3), check=True)
    assert (foreseen["warnings"], foreseen["actions"][0]) == ([], "change cluster_config.worker_config.num_instances")
    sizes = [
        foreseen["diff"][side]["cluster_config"]["worker_config"].pop("num_instances") for side in foreseen["diff"]
    ]
    assert (sizes, foreseen["diff"]["before"]) == ([2, 3], foreseen["diff"]["after"])
    assert changes(TYPE, workers(3))
    assert masks(sandbox) == ["config.worker_config.num_instances"]

    assert changes(TYPE, cluster(autoscaling_config={"policy_uri": "steady"}))
    assert not changes(TYPE, workers(5))
    assert "`cluster_config.worker_config.num_instances`" in task(TYPE, workers(5))["warnings"][0]
    blocks = ["cluster_config.autoscaling_config", "cluster_config.lifecycle_config"]
    assert [changes(TYPE, cluster(), remove_blocks=blocks) for _ in range(2)] == [True, False]
    config = sandbox.api("GET", PATH)["config"]
    assert not config.get("autoscalingConfig", {}).get("policyUri")
    assert "idleDeleteTtl" not in config.get("lifecycleConfig", {})


def test_a_lifetime_is_not_restarted_by_each_run(changes, task):
    options = cluster(lifecycle_config={"auto_delete_ttl": "2h"})
    assert [changes(TYPE, options), changes(TYPE, options), changes(TYPE, cluster())] == [True, False, False]
    assert "auto_delete_ttl" in task(TYPE, options)["warnings"][0]


def test_labels_are_added_unless_they_are_purged(changes, sandbox):
    def labels():
        live = sandbox.api("GET", PATH)["labels"]
        assert live["goog-dataproc-cluster-name"] == "etl"
        return {key: value for key, value in live.items() if not key.startswith("goog-")}

    changes(TYPE, cluster(labels={"team": "data", "tier": 1}))
    assert changes(TYPE, cluster(labels={"live": True}))
    assert labels() == {"team": "data", "tier": "1", "live": "true"}
    assert not changes(TYPE, cluster(labels={}))
    assert not changes(TYPE, cluster(), purge_labels=True)
    assert [changes(TYPE, cluster(labels={"tier": 2}), purge_labels=True) for _ in range(2)] == [True, False]
    assert labels() == {"tier": "2"}
    assert changes(TYPE, cluster(labels={}), purge_labels=True)
    assert labels() == {}


def test_terraforms_label_is_neither_added_nor_removed(driver, changes, sandbox):
    kind, zone = "google_dns_managed_zone", SUBJECTS["google_dns_managed_zone"]
    driver.create(kind, zone.config("s-one"))
    for name in ("s-one", "s-two"):
        changes(kind, zone.config(name), labels={"a": "b"}, purge_labels=True)
    zones = sandbox.api("GET", zone.collection)["managedZones"]
    assert [each["labels"] for each in zones] == [{"a": "b", "goog-terraform-provisioned": "true"}, {"a": "b"}]


def test_a_rebuild_must_be_allowed(changes, task, sandbox):
    changes(TYPE, cluster(gce_cluster_config={"tags": ["old"]}))
    bigger = cluster(master_config={"machine_type": "n1-standard-8"})
    sandbox.clear_requests()
    for check in (True, False):
        said = task(TYPE, bigger, check=check)["msg"]
        assert "`cluster_config.master_config.machine_type` cannot change" in said
        assert said.endswith("set `allow_replace: true`.")
        assert "PREVENT" in task(TYPE, bigger, check=check, allow_replace=True, deletion_policy="prevent")["msg"]
        assert "PREVENT" in task(TYPE, bigger, check=check, state="absent", deletion_policy="PREVENT")["msg"]
    assert not sandbox.writes()
    assert [changes(TYPE, bigger, allow_replace=True) for _ in range(2)] == [True, False]
    live = sandbox.api("GET", PATH)
    assert live["config"]["masterConfig"]["machineTypeUri"].endswith("/n1-standard-8")
    assert "tags" not in live["config"]["gceClusterConfig"]
    assert changes(TYPE, bigger, force_replace=True)
    assert sandbox.api("GET", PATH)["clusterUuid"] != live["clusterUuid"]


def test_nothing_is_deleted_for_a_rebuild_that_lacks_an_argument(changes, task, sandbox):
    kind = "google_dns_managed_zone"
    changes(kind, {"name": "one", "dns_name": "one.example."})
    assert changes(kind, {"name": "one", "description": "Edited"})
    sandbox.clear_requests()
    assert "`dns_name` is required" in task(kind, {"name": "one"}, force_replace=True)["msg"]
    assert not sandbox.writes()


def test_an_argument_takes_the_place_of_a_live_one_that_it_excludes(changes, sandbox):
    prepare(sandbox, VM)
    kind = "google_dns_record_set"
    record = {"managed_zone": "projects/demo/managedZones/base", "name": "WWW.base.example", "type": "a"}
    changes(kind, record, ttl=30, rrdatas=["10.0.0.1"])
    assert changes(kind, record, routing_policy={"wrr": [{"weight": 1, "rrdatas": ["10.0.0.2"]}]})
    live = sandbox.api("GET", f"{DNS}/managedZones/base/rrsets/www.base.example./A")
    assert (live["ttl"], live.get("rrdatas", []), len(live["routingPolicy"]["wrr"]["items"])) == (30, [], 1)


def test_many_records_touch_only_the_names_that_are_given(changes, task, sandbox):
    prepare(sandbox, VM)
    zone = {"managed_zone": "base", "type": "A"}
    changes(RECORDS, zone, ttl=60, records={"a.base.example.": ["10.0.0.1"], "b.base.example.": "10.0.0.2"})
    assert changes(RECORDS, zone, records={"b.base.example": "10.0.0.3", "c.base.example.": "10.0.0.4"})
    assert not changes(RECORDS, zone, records={})
    assert not changes(RECORDS, zone, state="absent")
    assert changes(RECORDS, zone, records={"c.base.example.": []}, state="absent")
    [found] = task(RECORDS, zone, info=True)["resources"]
    assert (found["ttl"], found["records"]) == (60, {"a.base.example.": ["10.0.0.1"], "b.base.example.": ["10.0.0.3"]})


def test_a_vm_keeps_its_external_address_until_it_is_taken_away(changes, task, sandbox):
    prepare(sandbox, VM)
    vm = {"name": "one", "network_interface": [{"network": "default"}]}

    def has_address():
        live = sandbox.api("GET", f"{COMPUTE}/zones/us-central1-a/instances/one")
        return bool(live["networkInterfaces"][0].get("accessConfigs"))

    changes(VM, vm, source_instance_template="base", network_interface=[{"network": "default", "access_config": [{}]}])
    assert (changes(VM, vm), has_address()) == (False, True)
    assert (changes(VM, vm, external_ip=False), has_address()) == (True, False)
    assert "`allow_stopping_for_update: true`" in task(VM, vm, machine_type="e2-small")["msg"]
    assert changes(VM, vm, machine_type="e2-small", allow_stopping_for_update=True)
    [warning] = task(VM, vm, source_instance_template="other")["warnings"]
    assert "`source_instance_template`, so it counts only when the object is created" in warning


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (workers(1), "`cluster_config.worker_config.num_instances` must be at least 2"),
        (cluster(name="Not a name"), "Invalid value for name"),
        (cluster(labels={"a": ["b"]}), "Each value in `labels` must be text"),
        (cluster(master_config={"machine_type": "n1-gigantic-2"}), "n1-gigantic-2"),
        (cluster() | {"auth_kind": "accesstoken"}, "needs `access_token`"),
        (cluster() | {"service_account_file": "/nowhere/key.json"}, "come from `service_account_file`"),
        (cluster() | {"service_account_contents": {"type": "hush"}}, "come from `service_account_contents`"),
        (cluster() | {"request_timeout": "soon"}, "`request_timeout` must be"),
    ],
)
def test_a_wrong_task_names_the_cause_and_writes_nothing(task, sandbox, options, says):
    said = task(TYPE, options)["msg"]
    assert says in said
    assert "hush" not in said
    assert "provider" not in said
    assert not sandbox.writes()


def test_a_missing_project_is_named(task, monkeypatch):
    monkeypatch.delenv("GOOGLE_PROJECT")
    assert "Set `project` on the task" in task(TYPE, cluster())["msg"]


def test_a_refused_read_is_not_taken_for_absence(task, sandbox):
    sandbox.fault(method="GET", path="/clusters", status=403)
    for more in ({}, {"state": "absent"}, {"info": True}):
        assert "403" in task(TYPE, cluster(), **more)["msg"]
    assert not sandbox.writes()


def test_a_lost_response_creates_one_cluster(task, sandbox):
    sandbox.fault(action="lose_response", method="POST", path="/clusters$", times=1)
    assert len(task(TYPE, cluster())["resource"]["nodes"]) == 3
    assert len(sandbox.api("GET", PATH.rpartition("/")[0])["clusters"]) == 1


def test_a_task_waits_for_a_create_that_is_under_way(task, sandbox):
    body = {"clusterName": "etl", "projectId": "demo", "config": {}}
    sandbox.api("POST", PATH.rpartition("/")[0], body)
    result = task(TYPE, cluster())
    assert (result["changed"], result["resource"]["status"], len(result["resource"]["nodes"])) == (False, "RUNNING", 3)


def test_the_run_after_a_failed_create_fails_too(task, changes, sandbox):
    sandbox.fault(action="fail_operation", method="POST", path="/clusters$", times=1)
    assert task(TYPE, cluster())["failed"]
    sandbox.clear_requests()
    said = task(TYPE, cluster(), allow_replace=True)["msg"]
    assert ("is in state ERROR" in said, "`force_replace: true`" in said, sandbox.writes()) == (True, True, [])
    assert changes(TYPE, cluster(), force_replace=True)
    assert sandbox.api("GET", PATH)["status"]["state"] == "RUNNING"


def test_a_plain_map_of_labels_is_added_to_and_purged_too(changes, task):
    kind = "google_dataproc_autoscaling_policy"
    changes(kind, POLICY, labels={"a": "1"})
    assert task(kind, POLICY, labels={"b": "2"})["resource"]["labels"] == {"a": "1", "b": "2"}
    assert [changes(kind, POLICY, labels={"b": "2"}, purge_labels=True) for _ in range(2)] == [True, False]
    assert task(kind, POLICY)["resource"]["labels"] == {"b": "2"}


def test_a_failed_rebuild_says_that_the_old_one_is_gone(changes, task, sandbox):
    kind = "google_dataproc_autoscaling_policy"
    changes(kind, POLICY)
    sandbox.fault(method="POST", path="/autoscalingPolicies$", status=403)
    said = task(kind, POLICY, force_replace=True)["msg"]
    assert ("403" in said, "/steady was already deleted" in said) == (True, True)


@pytest.fixture
def locked_disk(changes, sandbox):
    """The options of a VM, given those of its attached disk. That disk has a customer-supplied key."""
    cases.load("instance").prepare(sandbox)

    def options(**more):
        return {"name": "one", "attached_disk": [{"source": "raw", **more}]}

    changes(VM, options(disk_encryption_key_raw=RAW_KEY), source_instance_template=TEMPLATE)
    return options


def test_an_edited_disk_key_gets_a_warning(locked_disk, task):
    other = "A" * 43 + "="
    result = task(VM, locked_disk(disk_encryption_key_raw=other))
    [warning] = result["warnings"]
    assert "`attached_disk[0].disk_encryption_key_raw`, so an edit to it alone is neither seen nor sent" in warning
    assert (result["changed"], other in json.dumps(result)) == (False, False)
    assert task(VM, locked_disk())["warnings"] == []


def test_a_disk_is_not_detached_without_the_key_that_attaches_it(locked_disk, changes, task, sandbox):
    def modes():
        return [disk["mode"] for disk in sandbox.api("GET", f"{COMPUTE}/zones/us-central1-a/instances/one")["disks"]]

    said = task(VM, locked_disk(mode="READ_ONLY"))["msg"]
    assert modes() == ["READ_WRITE", "READ_WRITE"]
    assert "only its key can attach it again" in said
    assert changes(VM, locked_disk(mode="READ_ONLY", disk_encryption_key_raw=RAW_KEY))
    assert modes() == ["READ_WRITE", "READ_ONLY"]


def test_what_google_does_not_keep_is_no_change_in_every_run(changes, sandbox):
    prepare(sandbox, VM)

    def vm(seconds):
        shutdown = {"enabled": True, "max_duration": {"seconds": seconds, "nanos": 5}}
        return {"name": "one", "source_instance_template": "base", "scheduling": {"graceful_shutdown": shutdown}}

    runs = [changes(VM, vm(seconds), allow_stopping_for_update=True) for seconds in (60, 60, 90, 90)]
    assert runs == [True, False, True, False]


def test_a_lifetime_is_added_to_a_cluster_that_has_none(changes, sandbox):
    changes(TYPE, cluster(lifecycle_config={"idle_delete_ttl": "1h"}))
    assert changes(TYPE, cluster(lifecycle_config={"auto_delete_ttl": "2h"}))
    assert sandbox.api("GET", PATH)["config"]["lifecycleConfig"]["autoDeleteTime"]


def test_a_merged_vm_loses_no_tags_or_metadata(changes, task, sandbox):
    prepare(sandbox, VM)
    vm = {"name": "one", "merge_with_template": True}
    changes(VM, vm, source_instance_template="base", tags=["a"], metadata={"a": "1"})
    live = task(VM, vm, tags=["b"], metadata={"b": "2"})["resource"]
    assert {"a", "b"} <= set(live["tags"]) & set(live["metadata"])


def test_metadata_keeps_the_startup_script_that_the_task_omits(changes, sandbox):
    def live():
        items = sandbox.api("GET", f"{COMPUTE}/zones/us-central1-a/instances/one")["metadata"].get("items", [])
        return {item["key"]: item["value"] for item in items}

    prepare(sandbox, VM)
    vm = {"name": "one", "source_instance_template": "base"}
    changes(VM, vm, metadata={"a": "1"}, metadata_startup_script="echo")
    assert [changes(VM, vm, metadata={"b": "2"}) for _ in range(2)] == [True, False]
    assert live() == {"b": "2", "startup-script": "echo"}
    assert not changes(VM, vm, metadata_startup_script="echo", allow_replace=True)
    assert [changes(VM, vm, metadata_startup_script="") for _ in range(2)] == [True, False]
    assert live() == {"b": "2"}


def test_a_template_is_not_rebuilt_for_a_startup_script_that_the_task_omits(changes, sandbox):
    kind = "google_compute_instance_template"
    prepare(sandbox, kind)
    options = SUBJECTS[kind].config("s-one") | {"metadata": {"a": "1"}}
    changes(kind, options, metadata_startup_script="echo")
    assert not changes(kind, options, allow_replace=True)


def test_a_name_with_no_values_can_only_be_deleted(changes, task, sandbox):
    prepare(sandbox, VM)
    zone = {"managed_zone": "base", "type": "A"}
    changes(RECORDS, zone, records={"a.base.example.": ["10.0.0.1"]})
    assert "has no value" in task(RECORDS, zone, records={"a.base.example.": None})["msg"]
    assert task("google_dns_managed_zone", {"name": "base"}, state="absent")["msg"].endswith("`force_destroy: true`.")
    assert changes(RECORDS, zone, records={"a.base.example.": None}, state="absent")
    assert task(RECORDS, zone, info=True)["resources"] == []
