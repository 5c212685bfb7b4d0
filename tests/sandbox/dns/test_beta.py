"""Cloud DNS's v1beta2, over the same zones as v1."""

V1, BETA = (f"/dns/{version}/projects/demo/managedZones" for version in ("v1", "v1beta2"))


def test_both_versions_serve_the_same_zones(sandbox):
    zone = sandbox.api("POST", BETA, {"name": "corp", "dnsName": "corp.example."})
    assert sandbox.api("GET", f"{V1}/corp") == zone
    operation = sandbox.api("PUT", f"{BETA}/corp", zone | {"description": "ours"})
    assert sandbox.api("GET", f"{BETA}/corp/operations/{operation['id']}")["status"] == "done"
    assert sandbox.api("GET", f"{V1}/corp")["description"] == "ours"
