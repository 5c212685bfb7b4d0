"""A field is one declaration, and every front end has it with no other edit."""

from copy import copy

from stratiform.ansible.collection import collection
from stratiform.catalog import RESOURCES
from stratiform.inspec.pack import pack
from stratiform.plugin.schemas import schema
from stratiform.reference.pages import pages
from stratiform.schema import text
from tests.support.workspace import ROOT

TYPE = "google_compute_network"


def front_ends():
    modules = collection("")
    module, info = (modules[f"plugins/modules/compute_network{end}.py"] for end in ("", "_info"))
    documentation, _, argument_spec = module.partition("OPTIONS = ")
    library = pack("")["libraries/stratiform.rb"]
    return {
        "Terraform": str(schema(RESOURCES[TYPE].resource)),
        "reference": pages(ROOT / "examples/reference")[f"resources/{TYPE}.md"],
        "Ansible's documentation": documentation.partition("EXAMPLES = ")[0],
        "Ansible's options": argument_spec,
        "Ansible's results": info,
        "InSpec's properties": library.split("class StratiformComputeNetwork ")[1].partition("\nclass ")[0],
        "InSpec's columns": library.split("class StratiformComputeNetworkList ")[1].partition("\nclass ")[0],
    }


def test_a_new_field_reaches_every_front_end(monkeypatch):
    assert [name for name, written in front_ends().items() if "paint_colour" in written] == []
    kind = RESOURCES[TYPE]
    resource = copy(kind.resource)
    resource._declared = (*resource._declared, text("paint_colour", "The colour of its cables."))
    for cached in ("fields", "by_path"):
        delattr(resource, cached)
    monkeypatch.setattr(type(kind), "resource", resource)
    assert [name for name, written in front_ends().items() if "paint_colour" not in written] == []
