"""Compute's beta version, over the same objects as v1."""

from tests.sandbox.compute.client import ROOT, ZONE, vm_body

BETA_ROOT = ROOT.replace("/v1/", "/beta/")
VM = f"{ZONE}/instances/vm"
PERIODIC = {"maintenanceInterval": "PERIODIC"}
PARTNER = {"test.compute.googleapis.com": {"entries": {"link": f"{ROOT}x", "blank": "", "none": [], "zero": 0}}}


def test_a_field_is_accepted_and_shown_only_in_the_version_that_has_it(compute, beta):
    v1_only = {"protectionTier": "PROTECTION_TIER_STANDARD"}
    with compute.sandbox.malformed():
        assert 'Unknown name "maintenanceInterval"' in compute.refused_vm(scheduling=PERIODIC).message
        assert 'Unknown name "protectionTier"' in beta.refused_vm(scheduling=v1_only).message
    assert beta.vm("vm", scheduling=PERIODIC)["scheduling"]["maintenanceInterval"] == "PERIODIC"
    assert compute.vm("other", scheduling=v1_only)["scheduling"].items() >= v1_only.items()
    for client, hidden in [(compute, "maintenanceInterval"), (beta, "protectionTier")]:
        seen = [client.get(VM), *client.get(f"{ZONE}/instances")["items"], *client.everything("instances")]
        assert [hidden in one["scheduling"] for one in seen] == [False] * 5


def test_an_enum_value_that_only_beta_has_is_hidden_from_v1(compute, beta):
    assert beta.vm("vm", localSsdEncryptionMode="CMEK_ENCRYPTION")["localSsdEncryptionMode"] == "CMEK_ENCRYPTION"
    assert "localSsdEncryptionMode" not in compute.get(VM)


def test_links_name_the_version_that_was_called_and_text_stays_as_written(compute, beta):
    metadata = [{"key": "one", "value": f"{ROOT}x"}, {"key": "two", "value": f"{BETA_ROOT}x"}]
    interfaces = [{"network": f"{BETA_ROOT}global/networks/default"}]
    beta.vm("vm", description=f"{ROOT}x", metadata={"items": metadata}, networkInterfaces=interfaces)
    for client, root in [(compute, ROOT), (beta, BETA_ROOT)]:
        vm = client.get(VM)
        assert (vm["selfLink"], vm["disks"][0]["source"]) == (root + VM, f"{root}{ZONE}/disks/vm")
        assert vm["networkInterfaces"][0]["network"] == f"{root}global/networks/default"
        assert (vm["description"], vm["metadata"]["items"]) == (f"{ROOT}x", metadata)


def test_an_operation_is_polled_in_either_version(compute, beta):
    started = beta.call("POST", f"{ZONE}/instances", vm_body("vm"))
    path = f"{ZONE}/operations/{started['name']}"
    assert started["selfLink"] == BETA_ROOT + path
    assert beta.call("POST", f"{path}/wait")["targetLink"] == BETA_ROOT + VM
    assert compute.get(path)["targetLink"] == ROOT + VM


def test_partner_metadata_is_shown_only_in_the_full_view(beta):
    assert "partnerMetadata" not in beta.vm("vm", partnerMetadata=PARTNER)
    assert beta.get(VM, view="FULL")["partnerMetadata"] == PARTNER


def test_a_whole_write_in_v1_wipes_beta_values_and_one_in_beta_keeps_them(compute, beta):
    beta.vm("vm", scheduling=PERIODIC, partnerMetadata=PARTNER)
    beta.write("PUT", VM, beta.get(VM, view="FULL") | {"description": "first"})
    compute.post(f"{VM}/setDeletionProtection", deletionProtection=False)
    vm = beta.get(VM, view="FULL")
    assert (vm["scheduling"]["maintenanceInterval"], vm["partnerMetadata"]) == ("PERIODIC", PARTNER)

    compute.write("PUT", VM, compute.get(VM) | {"description": "second"})
    vm = beta.get(VM, view="FULL")
    assert vm["description"] == "second"
    assert "maintenanceInterval" not in vm["scheduling"] and "partnerMetadata" not in vm


def test_set_scheduling_in_v1_wipes_beta_values(compute, beta):
    beta.vm("vm", scheduling=PERIODIC)
    compute.post(f"{VM}/setScheduling", compute.get(VM)["scheduling"])
    assert "maintenanceInterval" not in beta.get(VM)["scheduling"]


def test_a_patch_in_v1_keeps_beta_values(compute, beta):
    path = "global/firewalls/ssh"
    beta.post("global/firewalls", {"name": "ssh", "allowed": [{"IPProtocol": "tcp"}], "enableLogging": True})
    compute.write("PATCH", path, {"priority": 7})
    assert (beta.get(path)["priority"], beta.get(path)["enableLogging"]) == (7, True)
