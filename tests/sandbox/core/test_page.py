"""The page at `/`. Headless Chromium checks how it is shown, and a parser checks what it holds."""

import html
import json
import os
import re
import shutil
import subprocess
from datetime import UTC, datetime
from html.parser import HTMLParser

import pytest

from stratiform.sandbox.server import journal, page

MARKUP = '<img src=x onerror="document.title=1"></td><script>document.title=2</script>'
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
ZONES = "/dns/v1/projects/demo/managedZones"
CLUSTERS = "/dataproc/v1/projects/demo/regions/us-central1/clusters"
# The page allows no script, so a copy of it is measured from outside, in frames of several widths.
MEASURE = """<script>onload = () => document.body.textContent = JSON.stringify(Array.from(frames, frame => {
  const root = frame.document.documentElement;
  const right = Math.max(...[...root.querySelectorAll("pre, td > div")].map(one =>
    one.getBoundingClientRect().left + one.scrollWidth));
  const table = frame.document.getElementById("demo/dns-records");
  table.querySelector("tbody tr:nth-child(5)").scrollIntoView();
  const heading = Math.round(table.querySelector("h3").getBoundingClientRect().top);
  return {width: frame.innerWidth, fits: Math.max(right, root.scrollWidth) <= root.clientWidth, heading};
}))</script>"""


class Document(HTMLParser):
    """Every element, and each table's heading and rows by its anchor. A row is its text, with a space between parts."""

    def __init__(self, source):
        super().__init__()
        self.source, self.elements, self.headings, self.rows, self.failed = source, [], {}, {}, {}
        self._anchor = self._inside = None
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.elements.append((tag, attributes))
        if tag in ("h3", "tbody"):
            self._inside = tag
        elif tag == "section":
            self._anchor = anchor = attributes["id"]
            self.headings[anchor], self.rows[anchor], self.failed[anchor] = "", [], []
        elif tag == "tr" and self._inside:
            self.rows[self._anchor].append("")
            self.failed[self._anchor].append(attributes.get("class") == "failed")

    def handle_endtag(self, tag):
        if tag == self._inside:
            self._inside = None

    def handle_data(self, data):
        if self._inside == "h3":
            self.headings[self._anchor] = " ".join([*self.headings[self._anchor].split(), *data.split()])
        elif self._inside and data.strip():
            self.rows[self._anchor][-1] = f"{self.rows[self._anchor][-1]} {data}".strip()

    def projects(self):
        return [attributes["id"] for tag, attributes in self.elements if tag == "h2" and "id" in attributes][:-1]

    def link(self, text):
        found = re.search(rf'href="([^"]*)">{text}', self.source)
        return found and html.unescape(found[1])


def visit(sandbox, address="/"):
    answer = sandbox.send("GET", address)
    assert answer.status == 200
    return Document(answer.content.decode())


def browse(address, proxy, profile):
    browser = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not browser:
        pytest.skip("No browser was found. Install Chromium with your package manager, or name a Chrome in CHROMIUM.")
    options = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    options += ["--disable-component-update", "--disable-sync", f"--user-data-dir={profile}"]
    options += [f"--proxy-server={proxy}", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    # Chromium will not start as root with its own protection on.
    options += ["--no-sandbox"] if os.geteuid() == 0 else []
    shown = subprocess.run([browser, *options, "--dump-dom", address], capture_output=True, text=True, timeout=300)
    assert shown.returncode == 0, shown.stderr
    return shown.stdout


def add_records(sandbox, count, kind="A", data="10.1.2.3"):
    sandbox.api("POST", ZONES, {"name": "main", "dnsName": "data.example.", "description": MARKUP})
    records = [{"name": f"n{number}.data.example.", "type": kind, "rrdatas": [data]} for number in range(count)]
    sandbox.api("POST", f"{ZONES}/main/changes", {"additions": records})


def add_cluster(sandbox):
    sandbox.api("POST", CLUSTERS, {"clusterName": "etl", "config": {}, "labels": {"team": "data"}})


@pytest.mark.cli
def test_chromium_shows_what_exists_as_text(sandbox, tmp_path):
    add_records(sandbox, 1)
    add_cluster(sandbox)
    place = "projects/demo/locations/us-central1/environments"
    nodes = {"nodeConfig": {"serviceAccount": "airflow@demo.iam.gserviceaccount.com"}}
    sandbox.api("POST", f"/composer/v1/{place}", {"name": f"{place}/airflow", "config": nodes})
    sandbox.fault(action="fail_operation", message=MARKUP)
    sandbox.api("POST", "/compute/v1/projects/demo/global/networks", {"name": "doomed"})
    with sandbox.malformed():
        sandbox.send("GET", "/<b>bold</b>")
    zones = sandbox.api("GET", "/compute/v1/projects/demo/aggregated/instances")["items"].values()
    nodes = [vm for zone in zones for vm in zone.get("instances", [])]

    document = Document(browse(sandbox.url, sandbox.url, tmp_path))

    text = {anchor: "\n".join(rows) for anchor, rows in document.rows.items()}
    assert len(nodes) == 3
    for vm in nodes:
        for anchor in ("demo/dataproc-clusters", "demo/vms"):
            assert re.search(f"{vm['name']} .*{vm['networkInterfaces'][0]['networkIP']}.* team=data", text[anchor])
    assert "airflow" in text["demo/composer-environments"]
    assert "n0.data.example. A 0 10.1.2.3" in text["demo/dns-records"]
    assert MARKUP in text["demo/dns-zones"]
    assert f"failed: {MARKUP}" in text["demo/operations"]
    assert f"failed: {MARKUP}" in text["failed-operations"]
    assert "/<b>bold</b> 400" in text["recent-requests"]
    assert not {"script", "img", "b"} & {tag for tag, _ in document.elements}
    addresses = [value for _, one in document.elements for name, value in one.items() if name in ("href", "src")]
    assert all(address.startswith(("#", "/?", "data:")) for address in addresses)


@pytest.mark.cli
def test_long_values_wrap_and_a_tables_heading_stays_in_view(sandbox, tmp_path):
    add_records(sandbox, 12, "TXT", "x" * 240)
    add_cluster(sandbox)
    sandbox.refusal("POST", CLUSTERS, {"clusterName": "X" * 500})
    source, widths = html.escape(visit(sandbox).source), (390, 800, 1140, 1440)
    frames = "".join(f'<iframe width="{width}" height="200" srcdoc="{source}"></iframe>' for width in widths)
    (tmp_path / "frames.html").write_text(frames + MEASURE)
    shown = browse((tmp_path / "frames.html").as_uri(), sandbox.url, tmp_path / "profile")
    measured = json.loads(re.search("<body>(.*)</body>", shown)[1])
    assert measured == [{"width": width, "fits": True, "heading": 0} for width in widths]


def test_failures_stand_out_and_stay_listed_with_their_reason_and_time(sandbox, monkeypatch):
    monkeypatch.setattr(journal, "MAX_ENTRIES", 5)
    before = datetime.now(UTC).replace(microsecond=0)
    for _ in range(2):
        reason = sandbox.refusal("POST", CLUSTERS, {"clusterName": "Bad_Name!"}).message
    sandbox.refusal("GET", f"{ZONES}/absent")
    assert visit(sandbox).failed["recent-requests"] == [False, True, True]
    logged = sandbox.requests()[1]
    assert before <= datetime.fromisoformat(logged["time"]) <= datetime.now(UTC)
    for _ in range(30):
        sandbox.api("GET", ZONES)

    document = visit(sandbox)
    clock = logged["time"][:19].replace("T", " ")
    assert document.rows["failed-requests"] == [f"{clock} POST {CLUSTERS} 400 2 times {reason}"]
    assert (document.failed["failed-requests"], document.failed["reads-that-found-nothing"]) == ([True], [False])
    kept = {"method": "POST", "path": CLUSTERS, "status": 400, "reason": reason, "time": logged["time"], "times": 2}
    assert sandbox.api("GET", "/_sandbox/requests", failed=True) == [kept]


def test_every_row_is_reached_by_following_links(sandbox):
    add_records(sandbox, 300)
    document = visit(sandbox)
    assert document.headings["demo/dns-records"] == "DNS records in demo: 1 to 10 of 302 rows"
    seen, address = [], document.link("See all 302 rows")
    while address:
        document = visit(sandbox, address)
        seen += [row.split()[0] for row in document.rows["demo/dns-records"]]
        address = document.link("Next")
    assert seen == [*["data.example."] * 2, *(f"n{number}.data.example." for number in range(300))]
    assert document.headings == {"demo/dns-records": "DNS records in demo: 301 to 302 of 302 rows"}
    for number, first in (("0", 1), ("-1", 1), ("x", 1), ("%C2%B2", 1), ("9" * 5000, 301)):
        headings = visit(sandbox, f"/?table=demo/dns-records&page={number}").headings
        assert f": {first} to " in headings["demo/dns-records"]


def test_the_filter_finds_names_labels_and_kinds_with_no_table_of_their_own(sandbox, monkeypatch):
    monkeypatch.setattr(page, "OVERVIEW_ROWS", 2)
    add_records(sandbox, 30)
    add_cluster(sandbox)
    policy = {"name": "allow-spark", "allowed": [{"IPProtocol": "tcp"}]}
    sandbox.api("POST", "/compute/v1/projects/demo/global/firewalls", policy)
    found = visit(sandbox, "/?filter=+TEAM%3Ddata++etl-w-1")
    assert found.headings["demo/vms"] == "VMs in demo: 1 row, filtered from 3"
    assert [row.split()[:4] for row in found.rows["demo/dataproc-clusters"]] == [
        ["etl", "us-central1", "RUNNING", "etl-w-1"]
    ]
    found = visit(sandbox, "/?filter=allow-spark")
    assert found.rows["demo/other-objects"] == ["global/firewalls/allow-spark compute.firewall"]
    assert visit(sandbox).rows["demo/default-objects"] == []
    assert len(visit(sandbox, "/?filter=default-allow").rows["demo/default-objects"]) == 2
    assert len(visit(sandbox, visit(sandbox, "/?filter=n2+10.1.2.3").link("See all")).rows["demo/dns-records"]) == 11
    nothing = visit(sandbox, "/?filter=%22%3E%3Cb%3E%FF&table=%22%3E%3Cb%3E")
    assert "Nothing matches" in nothing.source
    assert "b" not in {tag for tag, _ in nothing.elements}


def test_objects_that_a_panel_leaves_out_can_still_be_found(sandbox):
    place = "/compute/v1/projects/demo/global"
    sandbox.api("POST", f"{place}/networks", {"name": "main", "autoCreateSubnetworks": True})
    routes = sandbox.api("GET", f"{place}/routes")["items"]
    assert routes
    assert "demo/routes" not in visit(sandbox).rows
    found = visit(sandbox, "/?table=demo/default-objects&filter=compute.route").rows["demo/default-objects"]
    assert sorted(found) == sorted(f"global/routes/{route['name']} compute.route" for route in routes)


def test_only_projects_in_which_something_was_made_are_listed_under_anchors_that_last(sandbox):
    sandbox.api("GET", "/compute/v1/projects/mistyped/global/networks")
    sandbox.refusal("POST", "/dns/v1/projects/refused/managedZones", {"name": "Bad_Name!"})
    assert "Nothing exists yet" in visit(sandbox).source
    add_cluster(sandbox)
    document = visit(sandbox)
    assert (document.projects(), document.link("demo")) == (["project-demo"], "#project-demo")
    sandbox.api("POST", "/dns/v1/projects/another/managedZones", {"name": "main", "dnsName": "data.example."})
    document = visit(sandbox)
    assert (document.projects(), document.link("demo")) == (["project-another", "project-demo"], "#project-demo")
