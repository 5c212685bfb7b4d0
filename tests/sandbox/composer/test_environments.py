import base64

import pytest
from cryptography import x509

from tests.sandbox.composer.calls import COMPOSER_1, COMPOSER_2, COMPOSER_3, ENVIRONMENTS, FLOWS, create, draft, run

PACKAGES = "config.softwareConfig.pypiPackages"
IMAGE = "config.softwareConfig.imageVersion"
NETWORK = "config.nodeConfig.network,config.nodeConfig.subnetwork"
ATTACHMENTS = "projects/demo/regions/us-central1/networkAttachments"
NEWER = "composer-3-airflow-2.10.5-build.14"


def software(**fields):
    return {"config": {"softwareConfig": fields}}


def patch(sandbox, mask, body):
    return run(sandbox, "PATCH", FLOWS, body, updateMask=mask)


def test_aliases_resolve_to_listed_images(sandbox):
    versions = sandbox.api("GET", ENVIRONMENTS.replace("environments", "imageVersions"), includePastReleases=True)
    listed = {version["imageVersionId"] for version in versions["imageVersions"]}
    aliases = {
        "": "composer-3-airflow-2.11.1-build.14",
        "composer-3-airflow-2.10.5": NEWER,
        "composer-3-airflow-2.9.3-build.7": "composer-3-airflow-2.9.3-build.7",
        "composer-latest-airflow-1": "composer-1.20.12-airflow-1.10.15",
        "composer-2.9.7-airflow-2.9": "composer-2.9.7-airflow-2.9.3",
    }
    for number, (alias, resolved) in enumerate(aliases.items()):
        assert create(sandbox, alias, f"e{number}")["config"]["softwareConfig"]["imageVersion"] == resolved
    assert set(aliases.values()) <= listed


@pytest.mark.parametrize(("image", "scope"), [(COMPOSER_1, "zones"), (COMPOSER_2, "locations")])
def test_composer_1_and_2_own_a_gke_cluster_but_the_bucket_outlives_them(sandbox, image, scope):
    environment = create(sandbox, image, nodeConfig={"ipAllocationPolicy": {"servicesIpv4CidrBlock": "/22"}})
    path = environment["config"]["gkeCluster"]
    cluster = sandbox.api("GET", f"/container/v1/{path}")
    assert path.split("/")[2] == scope
    assert sandbox.api("GET", "/container/v1/projects/demo/locations/-/clusters") == {"clusters": [cluster]}
    assert cluster["servicesIpv4Cidr"] == "10.96.0.0/22"
    authority = x509.load_pem_x509_certificate(base64.b64decode(cluster["masterAuth"]["clusterCaCertificate"]))
    authority.verify_directly_issued_by(authority)
    patch(sandbox, "labels", {"labels": {"team": "data"}})
    assert sandbox.api("GET", f"/container/v1/{path}")["labelFingerprint"] != cluster["labelFingerprint"]
    in_use = sandbox.refusal("DELETE", f"/container/v1/{path.replace('/zones/', '/locations/')}")
    assert "in use by the Composer environment" in in_use.message
    run(sandbox, "DELETE", FLOWS)
    assert sandbox.refusal("GET", f"/container/v1/{path}").status == 404
    assert sandbox.api("GET", f"/storage/v1/b/{environment['storageConfig']['bucket']}")["location"] == "US-CENTRAL1"


def test_composer_3_has_no_gke_cluster(sandbox):
    assert "gkeCluster" not in create(sandbox, COMPOSER_3)["config"]
    assert sandbox.api("GET", "/container/v1/projects/demo/locations/-/clusters") == {}


def test_bad_environments_are_refused(sandbox):
    window = {
        "startTime": "2030-01-01T00:00:00Z",
        "endTime": "2030-01-01T05:00:00Z",
        "recurrence": "FREQ=WEEKLY;BYDAY=SA,SU",
    }
    for message, body in {
        "must look like": draft(COMPOSER_3, "Flows"),
        "must name its service account": draft(COMPOSER_3, nodeConfig={"serviceAccount": ""}),
        "regions/R/networkAttachments/N": draft(COMPOSER_3, nodeConfig={"composerNetworkAttachment": "a"}),
        "is not supported.": draft("composer-2-airflow-1"),
        "cannot be given at creation": draft(COMPOSER_3, softwareConfig={"pypiPackages": {"numpy": ""}}),
        "nodeCount is not supported in Cloud Composer 2": draft(COMPOSER_2, nodeCount=3),
        "at least 3": draft(COMPOSER_1, nodeCount=2),
        "GCS_BUCKET may not": draft(COMPOSER_3, softwareConfig={"envVariables": {"GCS_BUCKET": ""}}),
        "AIRFLOW__CORE__X may not": draft(COMPOSER_3, softwareConfig={"envVariables": {"AIRFLOW__CORE__X": "1"}}),
        "12 hours a week": draft(COMPOSER_3, maintenanceWindow=window),
        "networks/absent": draft(COMPOSER_2, nodeConfig={"network": "projects/demo/global/networks/absent"}),
        "no secondary range": draft(
            COMPOSER_2, nodeConfig={"ipAllocationPolicy": {"clusterSecondaryRangeName": "pods"}}
        ),
        "not an IP address range": draft(
            COMPOSER_2, nodeConfig={"ipAllocationPolicy": {"clusterIpv4CidrBlock": "/99"}}
        ),
    }.items():
        assert message in sandbox.refusal("POST", ENVIRONMENTS, body).message
    assert sandbox.api("GET", ENVIRONMENTS) == {}


def test_masks_may_be_spelled_in_any_case_and_name_single_keys(sandbox):
    create(sandbox, COMPOSER_3)
    for mask, size in (("config.EnvironmentSize", "MEDIUM"), ("config.environment_size", "LARGE")):
        response = patch(sandbox, mask, {"config": {"environmentSize": f"ENVIRONMENT_SIZE_{size}"}})["response"]
        assert response["config"]["environmentSize"] == f"ENVIRONMENT_SIZE_{size}"
    patch(sandbox, PACKAGES, software(pypiPackages={"kept": "", "dropped": ""}))
    mask = f"{PACKAGES}.dropped,config.software_config.pypi_packages.zope.event_x"
    response = patch(sandbox, mask, software(pypiPackages={"zope.event_x": ">=1", "unmasked": ""}))["response"]
    assert response["config"]["softwareConfig"]["pypiPackages"] == {"kept": "", "zope.event_x": ">=1"}


def test_bad_patches_are_refused(sandbox):
    before = create(sandbox, COMPOSER_3)
    for message, mask, body in [
        ("one kind of update", f"labels,{PACKAGES}", {"labels": {"a": "b"}}),
        ("whole map together with single keys", "labels,labels.a", {"labels": {"a": "b"}}),
        ("is not supported", "config.nodeConfig.serviceAccount", {}),
        ("No change in configuration.", "labels", {}),
        ("No change in configuration.", IMAGE, software(imageVersion=COMPOSER_3)),
        ("Cannot downgrade", IMAGE, software(imageVersion="composer-3-airflow-2.9.3-build.1")),
        ("major versions", IMAGE, software(imageVersion="composer-3-airflow-3")),
        ("not supported in Cloud Composer 3", "config.nodeCount", {"config": {"nodeCount": 4}}),
    ]:
        assert message in sandbox.refusal("PATCH", FLOWS, body, updateMask=mask).message
    assert sandbox.api("GET", FLOWS) == before


def test_a_network_is_detached_before_another_is_attached(sandbox):
    create(
        sandbox,
        COMPOSER_3,
        nodeConfig={"composerNetworkAttachment": f"{ATTACHMENTS}/a"},
    )
    mask, other = (
        "config.nodeConfig.composerNetworkAttachment",
        {"config": {"nodeConfig": {"composerNetworkAttachment": f"{ATTACHMENTS}/b"}}},
    )
    assert "Detach it" in sandbox.refusal("PATCH", FLOWS, other, updateMask=mask).message
    patch(sandbox, mask, {})
    assert "does not result in any change" in sandbox.refusal("PATCH", FLOWS, {}, updateMask=NETWORK).message
    attached = patch(sandbox, NETWORK, {"config": {"nodeConfig": {"network": "default", "subnetwork": "default"}}})
    assert (
        attached["response"]["config"]["nodeConfig"]["subnetwork"]
        == "projects/demo/regions/us-central1/subnetworks/default"
    )


def test_composer_3_can_go_back_to_an_image_that_it_has_run(sandbox):
    first = create(sandbox, COMPOSER_3)["config"]["softwareConfig"]["imageVersion"]
    for image, targets in ((NEWER, [first]), (first, [NEWER])):
        now = patch(sandbox, IMAGE, software(imageVersion=image))["response"]["config"]["softwareConfig"]
        assert now["imageVersion"] == image
        assert [target["imageVersion"] for target in now["imageVersionRollbackTargets"]] == targets


def test_a_busy_environment_refuses_updates_and_delete(sandbox):
    create(sandbox, COMPOSER_3)
    sandbox.fault(action="stall_operation", times=1)
    sandbox.api("PATCH", FLOWS, {"labels": {"a": "b"}}, updateMask="labels")
    assert "labels" not in sandbox.api("GET", FLOWS)
    assert "UPDATING" in sandbox.refusal("PATCH", FLOWS, {"labels": {"c": "d"}}, updateMask="labels").message
    assert "UPDATING" in sandbox.refusal("DELETE", FLOWS).message
    sandbox.clear_faults()
    assert sandbox.api("GET", FLOWS)["labels"] == {"a": "b"}


def test_a_failed_create_leaves_an_environment_in_error_that_can_be_deleted(sandbox):
    sandbox.fault(action="fail_operation", times=1)
    assert run(sandbox, "POST", ENVIRONMENTS, draft(COMPOSER_2))["metadata"]["state"] == "FAILED"
    environment = sandbox.api("GET", FLOWS)
    assert (environment["state"], "gkeCluster" in environment["config"]) == ("ERROR", False)
    assert "error" not in run(sandbox, "DELETE", FLOWS)


def test_a_conflicting_package_fails_its_install_and_changes_nothing(sandbox):
    before = create(sandbox, COMPOSER_3)
    for packages in ({"sandbox-conflict": ""}, {"sandbox-requires-airflow": ">=2.10"}):
        assert "Failed to install PyPI" in patch(sandbox, PACKAGES, software(pypiPackages=packages))["error"]["message"]
    after = sandbox.api("GET", FLOWS)
    assert (after["state"], after["config"]) == ("RUNNING", before["config"])


@pytest.mark.parametrize(
    ("mask", "change", "verdict", "upgrades"),
    [
        (PACKAGES, {"pypiPackages": {"sandbox-requires-airflow": ">=2.9,<3"}}, ("NO_CONFLICT", []), True),
        (PACKAGES, {"pypiPackages": {"sandbox-requires-airflow": "<2.10"}}, ("CONFLICT", []), False),
        (
            "config.softwareConfig.airflowConfigOverrides",
            {"airflowConfigOverrides": {"sandbox-blocking_conflict": "1"}},
            ("NO_CONFLICT", ["BLOCKING"]),
            False,
        ),
    ],
)
def test_check_upgrade_foretells_the_upgrade(sandbox, mask, change, verdict, upgrades):
    create(sandbox, COMPOSER_3)
    assert "error" not in patch(sandbox, mask, software(**change))
    check = run(sandbox, "POST", f"{FLOWS}:checkUpgrade", {"imageVersion": NEWER})["response"]
    assert (check["containsPypiModulesConflict"], [one["type"] for one in check.get("configConflicts", [])]) == verdict
    assert ("error" not in patch(sandbox, IMAGE, software(imageVersion=NEWER))) == upgrades


def test_an_environments_subnetwork_cannot_be_deleted(sandbox):
    compute = "/compute/v1/projects/demo"
    sandbox.api("POST", f"{compute}/global/networks", {"name": "own", "autoCreateSubnetworks": False})
    subnetwork = {"name": "own", "network": "global/networks/own", "ipCidrRange": "10.9.0.0/24"}
    sandbox.api("POST", f"{compute}/regions/us-central1/subnetworks", subnetwork)
    create(sandbox, COMPOSER_2, nodeConfig={"network": "own", "subnetwork": "own"})
    assert "environments/flows" in sandbox.refusal("DELETE", f"{compute}/regions/us-central1/subnetworks/own").message
