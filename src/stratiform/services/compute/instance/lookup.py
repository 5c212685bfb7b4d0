"""The google_compute_instance data source."""

from collections.abc import Iterator

from stratiform.engine import Session, Twin
from stratiform.engine.identity import parse_id
from stratiform.schema import Declaration, Field, text
from stratiform.schema.codecs import SHORT_NAME
from stratiform.schema.rules import at_least_one
from stratiform.services.compute.instance.declaration import INSTANCE, OWN
from stratiform.services.compute.instance.handler import InstanceFromTemplate
from stratiform.values import State

# fmt: off
_ARGUMENTS = (
    text("name", "The VM's name."),
    text("self_link", "The VM's URL or path, which takes the place of the other arguments."),
    text("project", "Its project. Defaults to the provider's.", codec=SHORT_NAME),
    text("zone", "Its zone. Defaults to the provider's.", codec=SHORT_NAME),
    INSTANCE.by_path["id"],
)
# fmt: on


def _outputs(fields: tuple[Field, ...]) -> Iterator[Field]:
    for field in fields:
        if not field.extra:
            yield field._replace(output=True, required=False, fields=tuple(_outputs(field.fields)))


class InstanceLookup(Twin):
    handler = InstanceFromTemplate()
    declaration = Declaration(
        "google_compute_instance",
        "Any VM, however it was made.",
        [*_ARGUMENTS, *_outputs(tuple(field for field in OWN if field.name not in {each.name for each in _ARGUMENTS}))],
        rules=(at_least_one("name", "self_link"),),
    )

    def read(self, session: Session, config: State) -> State:
        where = {name: config[name] for name in ("name", "project", "zone")}
        link = config["self_link"] or (config["name"] if "/" in (config["name"] or "") else None)
        found = super().read(session, where | (parse_id(INSTANCE, link) if link else {}))
        # Unlike upstream's other data sources, this one leaves it null.
        return found | {"deletion_policy": None}
