import pytest

from stratiform.sandbox.dns.service import QUOTA
from tests.support import recordings
from tests.support.workspace import header

ZONES = "/dns/v1/projects/demo/managedZones"
ZONE = f"{ZONES}/main"
NETWORK = "https://www.googleapis.com/compute/v1/projects/demo/global/networks/default"


def record(name, *values, type="A", ttl=60):
    return {"name": f"{name}.data.example.", "type": type, "ttl": ttl, "rrdatas": list(values)}


def names(sandbox, **query):
    return [(one["name"], one["type"]) for one in sandbox.api("GET", f"{ZONE}/rrsets", **query)["rrsets"]]


@pytest.fixture
def zone(sandbox):
    return sandbox.api("POST", ZONES, {"name": "main", "dnsName": "data.example.", "labels": {"a": "1", "b": "2"}})


def test_answers_have_the_recorded_shapes(sandbox):
    recorded = recordings.body("dns-zone-get.json")
    sent = {field: recorded[field] for field in ("dnsName", "description", "labels")}
    assert recordings.shape(sandbox.api("POST", ZONES, {**sent, "name": "main"})) == recordings.shape(recorded)
    patched = sandbox.api("PATCH", ZONE, {"labels": recorded["labels"]})
    assert recordings.shape(patched) == recordings.shape(recordings.body("dns-zone-patch.json"))
    own = sandbox.api("GET", f"{ZONE}/rrsets")
    recorded = recordings.body("dns-rrsets.json")
    assert recordings.shape(own) == recordings.shape(recorded)
    for ours, theirs in zip(own["rrsets"], recorded["rrsets"][:2], strict=True):
        assert (ours["type"], ours["ttl"]) == (theirs["type"], theirs["ttl"])
        assert ours["rrdatas"][0].split()[1:] == theirs["rrdatas"][0].split()[1:]
    twice = {"dnssecConfig": {"defaultKeySpecs": [{"keyType": "keySigning"}] * 2}}
    assert sandbox.refusal("PATCH", ZONE, twice).error == recordings.body("dns-409.json")["error"]


def test_a_zone_is_found_by_name_id_and_dns_name(sandbox, zone):
    sandbox.api("POST", ZONES, {"name": "other", "dnsName": "other.example."})
    assert sandbox.api("GET", f"{ZONES}/{zone['id']}") == sandbox.api("GET", ZONE) == zone
    assert sandbox.api("GET", ZONES, dnsName="DATA.example.")["managedZones"] == [zone]
    assert sandbox.refusal("GET", f"/dns/v1/projects/elsewhere/managedZones/{zone['id']}").status == 404
    assert sandbox.refusal("POST", ZONES, {"name": "main", "dnsName": "x.example."}).status == 409


def test_patch_keeps_what_it_omits_and_put_does_not(sandbox, zone):
    operation = sandbox.api("PATCH", ZONE, {"labels": {"a": "3"}, "description": "new"})
    assert operation["status"] == "pending"
    assert sandbox.api("GET", f"{ZONE}/operations/{operation['id']}")["status"] == "done"
    assert sandbox.api("GET", ZONE) == {**zone, "labels": {"a": "3"}, "description": "new"}
    sandbox.api("PUT", ZONE, {"description": "newer"})
    assert "labels" not in sandbox.api("GET", ZONE)
    assert len(sandbox.api("GET", f"{ZONE}/operations")["operations"]) == 2
    assert sandbox.refusal("PATCH", ZONE, {"dnsName": "other.example."}).status == 400
    assert sandbox.api("GET", ZONE)["dnsName"] == "data.example."


def test_bad_zones_are_refused(sandbox):
    private = {"visibility": "private"}
    for settings, complaint in [
        ({"name": "Main"}, "name"),
        ({"dnsName": "data.example"}, "dnsName"),
        ({"dnsName": ""}, "required"),
        ({"labels": {"Team": "x"}}, "labels"),
        ({"privateVisibilityConfig": {"networks": [{"networkUrl": NETWORK}]}}, "only on a private zone"),
        ({**private, "privateVisibilityConfig": {"networks": [{"networkUrl": "default"}]}}, "networkUrl"),
        ({**private, "forwardingConfig": {"targetNameServers": [{"ipv4Address": "1.2.3"}]}}, "ipv4Address"),
        ({**private, "dnssecConfig": {"state": "on"}}, "DNSSEC"),
    ]:
        refusal = sandbox.refusal("POST", ZONES, {"name": "main", "dnsName": "data.example.", **settings})
        assert (refusal.status, complaint in refusal.message) == (400, True), refusal.message
    assert sandbox.api("GET", ZONES)["managedZones"] == []


def test_only_an_empty_zone_is_deleted_and_a_namesake_starts_afresh(sandbox, zone):
    sandbox.api("POST", f"{ZONE}/rrsets", record("a", "10.0.0.1"))
    assert sandbox.refusal("DELETE", ZONE).reason == "containerNotEmpty"
    sandbox.api("DELETE", f"{ZONE}/rrsets/a.data.example./A")
    sandbox.api("DELETE", ZONE)
    assert sandbox.refusal("GET", f"{ZONE}/rrsets").status == 404
    sandbox.api("POST", ZONES, {"name": "main", "dnsName": "new.example."})
    assert names(sandbox) == [("new.example.", "NS"), ("new.example.", "SOA")]
    assert [change["id"] for change in sandbox.api("GET", f"{ZONE}/changes")["changes"]] == ["0"]


def test_a_change_is_all_or_nothing(sandbox, zone):
    old = record("a", "10.0.0.1", "10.0.0.2")
    sandbox.api("POST", f"{ZONE}/changes", {"additions": [old]})
    before = sandbox.api("GET", f"{ZONE}/rrsets")
    for additions, deletions, status, reason in [
        ([old], [], 409, "alreadyExists"),
        ([record("A", "10.0.0.9")], [], 409, "alreadyExists"),
        ([], [record("a", "10.0.0.1")], 412, "conditionNotMet"),
        ([], [{**old, "ttl": 61}], 412, "conditionNotMet"),
        ([], [record("z", "10.0.0.1")], 404, "notFound"),
        ([record("a", "x.example.", type="CNAME")], [], 400, "cnameResourceRecordSetConflict"),
        ([record("c", "x.example.", "y.example.", type="CNAME")], [], 400, "invalidRecordCount"),
        ([record("c", "x.example", type="CNAME")], [], 400, "invalid"),
        ([record("c", "10.0.0.256")], [], 400, "invalid"),
        ([record("c", "10.0.0.1", "10.0.0.1")], [], 400, "invalid"),
        ([record("c")], [], 400, "invalid"),
        ([record("c", "x" * 256, type="TXT")], [], 400, "invalid"),
        ([record("c", '"open', type="TXT")], [], 400, "invalid"),
        ([{**old, "name": "notdata.example."}], [], 400, "invalid"),
        ([], before["rrsets"][:1], 400, "invalidZoneApex"),
    ]:
        change = {"additions": [record("b", "10.0.0.3"), *additions], "deletions": deletions}
        refusal = sandbox.refusal("POST", f"{ZONE}/changes", change)
        assert (refusal.status, refusal.reason) == (status, reason), change
        assert sandbox.api("GET", f"{ZONE}/rrsets") == before
    swap = {"additions": [record("a", "x.example.", type="CNAME")], "deletions": [record("a", "10.0.0.2", "10.0.0.1")]}
    change = sandbox.api("POST", f"{ZONE}/changes", swap)
    assert (change["id"], change["status"]) == ("2", "pending")
    assert sandbox.api("GET", f"{ZONE}/changes/2")["status"] == "done"
    newest = sandbox.api("GET", f"{ZONE}/changes", sortOrder="descending", maxResults=2)
    assert [one["id"] for one in newest["changes"]] == ["2", "1"]


def test_values_are_respelled_and_patched(sandbox, zone):
    assert sandbox.api("POST", f"{ZONE}/rrsets", record("a", "2001:DB8:0::1", type="AAAA"))["rrdatas"] == [
        "2001:db8::1"
    ]
    text = sandbox.api("POST", f"{ZONE}/rrsets", record("*", "two words", '"one \\" string"', type="TXT"))
    assert text["rrdatas"] == ['"two" "words"', '"one \\" string"']
    assert sandbox.api("PATCH", f"{ZONE}/rrsets/*.data.example./TXT", {"ttl": 5}) == {**text, "ttl": 5}
    policy = {"routingPolicy": {"wrr": {"items": [{"weight": 1, "rrdatas": ["::1"]}]}}}
    assert sandbox.api("PATCH", f"{ZONE}/rrsets/a.data.example./AAAA", policy)["rrdatas"] == []


def test_record_sets_are_selected_and_paged(sandbox, zone):
    records = [record(name, "10.0.0.1") for name in ("a", "b.a", "ab")] + [record("a", "x", type="TXT")]
    sandbox.api("POST", f"{ZONE}/changes", {"additions": records})
    a, text, below = ("a.data.example.", "A"), ("a.data.example.", "TXT"), ("b.a.data.example.", "A")
    assert names(sandbox, name="A.data.example.") == [a, text]
    assert names(sandbox, name="a.data.example.", type="TXT") == [text]
    assert names(sandbox, filter='name=has_suffix("a.data.example.") AND type="A"') == [a, below]
    assert sandbox.refusal("GET", f"{ZONE}/rrsets", type="A").reason == "required"
    first = sandbox.api("GET", f"{ZONE}/rrsets", maxResults=4)
    assert names(sandbox, pageToken=first["nextPageToken"]) == [below, ("ab.data.example.", "A")]


def test_the_published_quotas_are_enforced(sandbox, zone, monkeypatch):
    quota = sandbox.api("GET", "/dns/v1/projects/demo")["quota"]
    many = [record(f"n{number}", "10.0.0.1") for number in range(quota["rrsetAdditionsPerChange"] + 1)]
    long = [
        record(f"n{number}", f'"{"x" * 250}"', type="TXT") for number in range(quota["totalRrdataSizePerChange"] // 250)
    ]
    wide = [record("a", *(f"10.0.0.{number}" for number in range(quota["resourceRecordsPerRrset"] + 1)))]
    for change, name in [
        ({"additions": many}, "rrsetAdditionsPerChange"),
        ({"deletions": many}, "rrsetDeletionsPerChange"),
        ({"additions": long}, "totalRrdataSizePerChange"),
        ({"additions": wide}, "resourceRecordsPerRrset"),
    ]:
        refusal = sandbox.refusal("POST", f"{ZONE}/changes", change)
        assert (refusal.status, refusal.reason, name in refusal.message) == (403, "quotaExceeded", True)
    sandbox.api("POST", f"{ZONE}/changes", {"additions": many[1:]})
    monkeypatch.setitem(QUOTA, "rrsetsPerManagedZone", len(many) + 1)
    monkeypatch.setitem(QUOTA, "managedZones", 1)
    assert "rrsetsPerManagedZone" in sandbox.refusal("POST", f"{ZONE}/rrsets", many[0]).message
    assert "managedZones" in sandbox.refusal("POST", ZONES, {"name": "more", "dnsName": "more.example."}).message


UPSTREAM = """
resource "google_dns_managed_zone" "main" {
  name          = "main"
  dns_name      = "data.example."
  labels        = { round = "rROUND" }
  force_destroy = true
  dnssec_config { state = "on" }
}
resource "google_dns_managed_zone" "forwarding" {
  name       = "forwarding"
  dns_name   = "corp.example."
  visibility = "private"
  private_visibility_config {
    networks { network_url = "projects/demo/global/networks/default" }
  }
  forwarding_config {
    target_name_servers { ipv4_address = "10.0.0.ROUND" }
    target_name_servers { ipv6_address = "fd00::1" }
  }
}
resource "google_dns_record_set" "plain" {
  for_each     = { A = "10.0.0.ROUND", TXT = "word", AAAA = "2001:db8:0::ROUND", MX = "10 Mail.example." }
  managed_zone = google_dns_managed_zone.main.name
  name         = "www.data.example."
  type         = each.key
  ttl          = 60
  rrdatas      = [each.value]
}
resource "google_dns_record_set" "weighted" {
  managed_zone = google_dns_managed_zone.main.name
  name         = "weighted.data.example."
  type         = "A"
  ttl          = 60
  routing_policy {
    wrr {
      weight  = 0
      rrdatas = ["10.1.0.ROUND"]
    }
  }
}
"""


@pytest.mark.cli
def test_upstream_creates_updates_and_destroys(sandbox, workspace):
    work = workspace()
    for turn in "12":
        work.write(header("google") + UPSTREAM.replace("ROUND", turn)).apply()
    work.assert_empty_plan()
    assert sandbox.api("GET", f"{ZONE}/rrsets/www.data.example./A")["rrdatas"] == ["10.0.0.2"]
    assert sandbox.api("GET", ZONE)["labels"]["round"] == "r2"
    work.destroy()
    assert sandbox.api("GET", ZONES)["managedZones"] == []
