"""The page at `/`, as headless Chromium shows it."""

import os
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from stratiform.sandbox.server import page

MARKUP = '<img src=x onerror="document.title=1"></td><script>document.title=2</script>'
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
ZONES = "/dns/v1/projects/demo/managedZones"


class Document(HTMLParser):
    """Each table's text by its heading, and every element."""

    def __init__(self, html):
        super().__init__()
        self.tables, self.elements, self._heading = {}, [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        if data.strip() and self.lasttag == "h3":
            self._heading = data.strip()
        elif data.strip():
            self.tables[self._heading] = f"{self.tables.get(self._heading, '')}\n{data}"


def browse(sandbox, profile):
    browser = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    assert browser, "Install Chromium, or name it in CHROMIUM."
    options = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    options += ["--disable-component-update", "--disable-sync", f"--user-data-dir={profile}"]
    options += [f"--proxy-server={sandbox.url}", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    # Chromium will not start as root with its own protection on.
    options += ["--no-sandbox"] if os.geteuid() == 0 else []
    shown = subprocess.run([browser, *options, "--dump-dom", sandbox.url], capture_output=True, text=True, timeout=300)
    assert shown.returncode == 0, shown.stderr
    return Document(shown.stdout)


@pytest.mark.cli
def test_chromium_shows_what_exists_as_text(sandbox, tmp_path):
    sandbox.api("POST", ZONES, {"name": "main", "dnsName": "data.example.", "description": MARKUP})
    sandbox.api("POST", f"{ZONES}/main/rrsets", {"name": "etl.data.example.", "type": "A", "rrdatas": ["10.1.2.3"]})
    sandbox.api("POST", "/dataproc/v1/projects/demo/regions/us-central1/clusters", {"clusterName": "etl", "config": {}})
    place = "projects/demo/locations/us-central1/environments"
    sandbox.api("POST", f"/composer/v1/{place}", {"name": f"{place}/airflow"})
    sandbox.fault(action="fail_operation", message=MARKUP)
    sandbox.api("POST", "/compute/v1/projects/demo/global/networks", {"name": "doomed"})
    with sandbox.malformed():
        sandbox.send("GET", "/<b>bold</b>")
    zones = sandbox.api("GET", "/compute/v1/projects/demo/aggregated/instances")["items"].values()
    nodes = [vm for zone in zones for vm in zone.get("instances", [])]

    document = browse(sandbox, tmp_path)

    assert len(nodes) == 3
    for vm in nodes:
        for title in ("Dataproc clusters", "VMs"):
            assert vm["name"] in document.tables[title]
            assert vm["networkInterfaces"][0]["networkIP"] in document.tables[title]
    assert "airflow" in document.tables["Composer environments"]
    assert "etl.data.example.\nA\n0\n10.1.2.3" in document.tables["DNS records"]
    assert MARKUP in document.tables["DNS zones"]
    assert f"failed: {MARKUP}" in document.tables["Operations"]
    assert "/<b>bold</b>\n501" in document.tables["Recent requests"]
    assert not {"script", "img", "b", "form"} & {tag for tag, _ in document.elements}
    addresses = [
        attributes[name] for _, attributes in document.elements for name in attributes.keys() & {"href", "src"}
    ]
    assert all(address.startswith(("#", "data:")) for address in addresses)


def test_an_empty_sandbox_says_so_and_a_long_table_says_that_it_is_cut(sandbox, monkeypatch):
    assert b"Nothing exists yet" in sandbox.send("GET", "/").content
    monkeypatch.setattr(page, "MOST_OBJECTS", 2)
    for name in ("oldest", "middle", "latest"):
        sandbox.api("POST", ZONES, {"name": name, "dnsName": "data.example."})
    zones = Document(sandbox.send("GET", "/").content.decode()).tables["DNS zones"]
    assert ("the newest 2" in zones, "latest" in zones, "oldest" in zones) == (True, True, False)
