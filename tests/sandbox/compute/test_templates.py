from tests.sandbox.compute.client import REGION, ZONE, nic

INSTANCES = f"{ZONE}/instances"


def test_scalars_replace_objects_merge_and_lists_and_labels_replace_whole(compute):
    compute.separate_subnets("a", "b")
    template = compute.template(
        "base",
        networkInterfaces=[nic("a"), nic("b")],
        labels={"old": "1"},
        tags={"items": ["old"]},
        metadata={"items": [{"key": "old", "value": "1"}]},
        scheduling={"automaticRestart": False},
        canIpForward=True,
    )
    overrides = {
        "networkInterfaces": [nic("b")],
        "labels": {"new": "2"},
        "tags": {"items": ["new"]},
        "metadata": {},
        "scheduling": {"onHostMaintenance": "TERMINATE"},
        "canIpForward": False,
    }
    plain, changed = (
        compute.post(INSTANCES, body, sourceInstanceTemplate=template["selfLink"])
        for body in ({"name": "plain"}, {"name": "changed", **overrides})
    )
    assert (len(plain["networkInterfaces"]), plain["labels"], plain["canIpForward"]) == (2, {"old": "1"}, True)
    assert (len(changed["networkInterfaces"]), changed["labels"], changed["canIpForward"]) == (1, {"new": "2"}, False)
    assert changed["tags"]["items"] == ["new"]
    assert changed["metadata"]["items"] == [{"key": "old", "value": "1"}]
    assert (changed["scheduling"]["automaticRestart"], changed["scheduling"]["onHostMaintenance"]) == (
        False,
        "TERMINATE",
    )
    assert compute.get(f"{ZONE}/disks/plain")["type"].endswith(f"{ZONE}/diskTypes/pd-ssd")


def test_every_way_to_name_a_template(compute):
    own, regional = compute.template("own"), compute.template("regional", REGION)
    foreign = compute.template("foreign", "projects/other/global")
    assert compute.get(f"global/instanceTemplates/{own['id']}") == own
    references = [
        "global/instanceTemplates/own",
        f"projects/demo/global/instanceTemplates/{own['id']}",
        f"{own['selfLink']}?uniqueId={own['id']}",
        regional["selfLink"],
        foreign["selfLink"],
    ]
    for number, reference in enumerate(references):
        assert (
            compute.post(INSTANCES, {"name": f"vm-{number}"}, sourceInstanceTemplate=reference)["status"] == "RUNNING"
        )
    far = compute.refusal("POST", "zones/us-east1-b/instances", {"name": "far"}, sourceInstanceTemplate=references[3])
    assert "regional template" in far.message

    compute.write("DELETE", own["selfLink"])
    compute.template("own")
    assert compute.refusal("POST", INSTANCES, {"name": "late"}, sourceInstanceTemplate=references[2]).status == 404


def test_a_group_runs_vms_and_holds_its_template(compute):
    template = compute.template("held")["selfLink"]
    group = compute.post(
        f"{REGION}/instanceGroupManagers", {"name": "web", "instanceTemplate": template, "targetSize": 3}
    )
    assert len(compute.get("aggregated/instances")["items"]) == 3
    assert "instanceGroupManagers/web" in compute.refusal("DELETE", template).message

    compute.post(group["selfLink"] + "/setInstanceTemplate", {"instanceTemplate": compute.template("next")["selfLink"]})
    compute.write("DELETE", template)
    compute.post(group["selfLink"] + "/resize", size=1)
    assert len(compute.get("aggregated/instances")["items"]) == 1
    compute.write("DELETE", group["selfLink"])
    assert compute.get("aggregated/instances")["items"] == compute.get("aggregated/disks")["items"] == {}
