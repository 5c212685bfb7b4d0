"""What to do about an extra, so that its resource can go back to upstream. docs/adopting.md has the same ways out."""

from fnmatch import fnmatchcase

from stratiform.schema import LOCAL, REPLACE, Field
from stratiform.schema.field import walk

_CLUSTER, _VM = "google_dataproc_cluster", "google_compute_instance_from_template"
_POLICY, _ENVIRONMENT = "google_dataproc_autoscaling_policy", "google_composer_environment"
_ADDRESSES = "Read each of `instance_names` with a `google_compute_instance` data source."
_REMOVE = "Remove it, and any block that this leaves empty."
_NO_APPLY = "Do not apply before `leave`, because Stratiform could then rebuild the resource."

OF_TYPES = {
    "stratiform_dns_records": (
        "In one apply, add a `google_dns_record_set` for each name, and replace this block with a `removed` block that "
        "has `destroy = false`. Without that block, the records are deleted."
    ),
    "stratiform_composer_gke_credentials": (
        "Use the data sources `google_container_cluster` and `google_client_config`, which stores its token in state."
    ),
}
OF_FIELDS = {
    (_CLUSTER, "nodes"): _ADDRESSES,
    (_CLUSTER, "internal_ips"): _ADDRESSES,
    (_CLUSTER, "external_ips"): _ADDRESSES,
    (_CLUSTER, "desired_state"): "Remove it. A stopped cluster stays stopped, and upstream cannot start it.",
    (_CLUSTER, "auto_delete_ttl"): "Write `auto_delete_time` as it is in state, or upstream clears the schedule.",
    (_CLUSTER, "auto_stop_ttl"): "Write `auto_stop_time` as it is in state, or upstream clears the schedule.",
    (_CLUSTER, "kms_key"): (
        f"Remove it, and `encryption_config` if that is all it has. The next rebuild loses the key. {_NO_APPLY}"
    ),
    (_POLICY, "spark_standalone_config"): "Write a `yarn_config` in its place, or stop managing the policy.",
    (_VM, "merge_with_template"): (
        "Give every interface a `network_interface` block with its subnetwork, or the VM is rebuilt. If you set `tags` "
        "or `metadata`, write out the inherited ones too. Then remove the flag and apply."
    ),
    (_VM, "external_ip"): "Remove it and apply. The VM stays as it is.",
    (_VM, "discard_local_ssd"): "Remove it. Upstream cannot stop a VM that has a local SSD.",
    (_VM, "keep_if_template_matches"): "Apply until the plan is empty, then remove it.",
    (_ENVIRONMENT, "gke_*"): (
        "Read it from a `google_container_cluster` data source, with the name and location in `config[0].gke_cluster`."
    ),
    ("google_dataproc_job", "job_id"): "Read `reference[0].job_id`.",
}
"""By the type, and a pattern for the field's name."""


def of_type(type_name: str) -> str:
    return OF_TYPES.get(type_name, "Replace it with upstream's types.")


def of_argument(type_name: str, field: Field) -> str:
    if field.alias_of:
        return f"Rename it to `{field.alias_of}`."
    if own := _own(type_name, field):
        return own
    if field.update is LOCAL:
        return "Remove it."
    if any(each.update is REPLACE and not each.output for each in walk([field])):
        return f"{_REMOVE} The resource keeps the value until its next rebuild. {_NO_APPLY}"
    return f"{_REMOVE} The resource keeps the value, but upstream's next update may clear it."


def of_reference(type_name: str, field: Field) -> str:
    if field.alias_of:
        return f"Read `{field.alias_of}`."
    return (field.output and _own(type_name, field)) or "Remove the reference."


def _own(type_name: str, field: Field) -> str:
    fitting = (text for (of, name), text in OF_FIELDS.items() if of == type_name and fnmatchcase(field.name, name))
    return next(fitting, "")
