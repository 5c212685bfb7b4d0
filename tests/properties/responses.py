"""Responses drawn from Google's discovery documents, with parts absent and with parts that we do not know."""

import json
from functools import cache
from importlib.resources import files

SCHEMAS = {
    "google_composer_environment": ("composer", "Environment"),
    "google_compute_instance_from_template": ("compute", "Instance"),
    "google_compute_instance_template": ("compute", "InstanceTemplate"),
    "google_compute_network": ("compute", "Network"),
    "google_compute_subnetwork": ("compute", "Subnetwork"),
    "google_dataproc_autoscaling_policy": ("dataproc", "AutoscalingPolicy"),
    "google_dataproc_batch": ("dataproc", "Batch"),
    "google_dataproc_cluster": ("dataproc", "Cluster"),
    "google_dataproc_job": ("dataproc", "Job"),
    "google_dns_managed_zone": ("dns", "ManagedZone"),
    "google_dns_record_set": ("dns", "ResourceRecordSet"),
}
_FORMATS = {"int64": "12", "uint64": "12", "google-duration": "600s", "google-datetime": "2031-01-31T08:00:00Z"}
_RANGE = "10.3.0.0/24"
_PLAIN = {"integer": 3, "number": 0.5, "boolean": True, "any": "alpha"}


@cache
def _document(service):
    return json.loads((files("googleapiclient") / f"discovery_cache/documents/{service}.v1.json").read_text())[
        "schemas"
    ]


def response(type_name, random):
    service, name = SCHEMAS[type_name]
    presence = random.choice((0.3, 0.6, 0.9))

    def value(schema):
        schema = _document(service).get(schema.get("$ref"), schema)
        if "properties" in schema:
            kept = {
                key: _RANGE if key == "ipCidrRange" else value(each)
                for key, each in schema["properties"].items()
                if random.random() < presence
            }
            return kept | {"addedNextYear": {"values": [1]}}
        if "additionalProperties" in schema:
            return {key: value(schema["additionalProperties"]) for key in ("alpha", "beta")[: random.randrange(3)]}
        if "items" in schema:
            return [value(schema["items"]) for _ in range(random.randrange(3))]
        if "enum" in schema:
            return random.choice((random.choice(schema["enum"]), "ADDED_NEXT_YEAR"))
        return _PLAIN.get(schema["type"]) or _FORMATS.get(schema.get("format")) or random.choice(("alpha", ""))

    return value({"$ref": name})


def thinned(value, random):
    """The value with some of its parts left out."""
    if isinstance(value, dict):
        return {key: thinned(item, random) for key, item in value.items() if random.random() < 0.8}
    if isinstance(value, list):
        return [thinned(item, random) for item in value if random.random() < 0.8]
    return value
