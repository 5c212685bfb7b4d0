"""A zone in the sandbox, as someone other than the provider sees and changes it."""


class LiveZone:
    def __init__(self, sandbox, name):
        self.sandbox = sandbox
        self.path = f"/dns/v1/projects/demo/managedZones/{name}"

    @classmethod
    def create(cls, sandbox, name, dns_name):
        body = {"name": name, "dnsName": dns_name, "description": "Test"}
        sandbox.api("POST", "/dns/v1/projects/demo/managedZones", body)
        sandbox.clear_requests()
        return cls(sandbox, name)

    def record_sets(self):
        page = self.sandbox.api("GET", f"{self.path}/rrsets")
        found = page["rrsets"]
        while token := page.get("nextPageToken"):
            page = self.sandbox.api("GET", f"{self.path}/rrsets", pageToken=token)
            found += page["rrsets"]
        return found

    def values(self, record_type="A"):
        return {each["name"]: each.get("rrdatas") for each in self.record_sets() if each["type"] == record_type}

    def put(self, records, record_type="A", ttl=300):
        """Set each name's values, or delete it with None."""
        old = [each for each in self.record_sets() if each["name"] in records and each["type"] == record_type]
        new = [{"name": name, "type": record_type, "ttl": ttl, "rrdatas": v} for name, v in records.items() if v]
        self.sandbox.api("POST", f"{self.path}/changes", {"deletions": old, "additions": new})
        self.sandbox.clear_requests()

    def changes(self):
        """For each change requested since the log was cleared: the names it deletes, and those it adds."""
        bodies = [write["body"] for write in self.sandbox.writes() if write["path"].endswith("/changes")]
        return [
            tuple(sorted(each["name"] for each in body.get(part) or ()) for part in ("deletions", "additions"))
            for body in bodies
        ]
