"""The declaration of google_compute_instance_from_template: a VM's arguments, none of which has a default."""

from stratiform.schema import LOCAL, Field, Read, flag, text
from stratiform.services.compute.instance.fields import DISCARD_LOCAL_SSD, FIELDS, computed, declare
from stratiform.services.compute.instance_from_template.external_ip import no_address_asked_for
from stratiform.services.compute.instance_from_template.source import ARGUMENT, SPELLING

_DOCS = {
    "tags": "Network tags. They replace the template's, or with `merge_with_template` join them.",
    "metadata": "Metadata. It replaces the template's, or with `merge_with_template` overrides it by key.",
    "partner_metadata": "Structured metadata, by namespace, in place of the template's. Write each with `jsonencode`.",
    "boot_disk": "The boot disk. It replaces the template's, or with `merge_with_template` overrides what it sets.",
    "attached_disk": "Existing disks, in place of the template's data disks.",
    "scratch_disk": "Local SSDs, in place of the template's.",
    "network_interface": (
        "Network interfaces. They replace all of the template's, or with `merge_with_template` override them "
        "one by one."
    ),
}


def _option(name: str, doc: str) -> Field:
    return flag(name, doc, update=LOCAL, not_in_upstream=True)


def _override(field: Field) -> Field:
    field = computed(field)._replace(doc=_DOCS.get(field.name, field.doc))
    if field.name != "network_interface":
        return field
    own = _option("external_ip", "False removes the external IPv4 address, even an inherited one. True asks for one.")
    return field._replace(fields=(*field.fields, own), rules=(*field.rules, no_address_asked_for))


# fmt: off
INSTANCE_FROM_TEMPLATE = declare("google_compute_instance_from_template",
        "A VM made from an instance template. Whatever is omitted comes from the template.", [
    text(ARGUMENT, "The template: a name, a path, a URL or a unique link, global or regional, in any project.",
         api=None, required=True, read=Read.NEVER, check=SPELLING),
    _option("merge_with_template",
            "Merge interfaces, labels, metadata, tags and the boot disk with the template's, and do not replace them."),
    _option("external_ip", "False removes the external IPv4 address of every interface, inherited ones too, that does "
                           "not ask for one."),
    _option("keep_if_template_matches",
            "When the template changes, replace the VM only if something that it inherits differs."),
    DISCARD_LOCAL_SSD,
    *map(_override, FIELDS),
])
# fmt: on
