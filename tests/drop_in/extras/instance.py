"""Arguments of VMs that upstream lacks."""

from tests.drop_in.cases.instance import vm

CASES = [
    vm(
        "merged",
        {
            "merge_with_template": True,
            "keep_if_template_matches": True,
            "discard_local_ssd": True,
            "allow_stopping_for_update": True,
            "labels": {"app": "one", "tier": "web"},
            "metadata": {"a": "1", "b": "2"},
            "tags": ["web", "api"],
            "network_interface": [{"external_ip": True}],
        },
    ),
    vm("internal", {"external_ip": False}),
]
