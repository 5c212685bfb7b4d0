"""The steps that read the template, or that record what came from it."""

from stratiform.engine import Lookup, PrivateState, Transition
from stratiform.engine.steps import AnyStep, Create, Expansion, Record, Steps
from stratiform.services.compute.instance.interface_steps import explain_forbidden_address
from stratiform.services.compute.instance_from_template import merging, template_change
from stratiform.services.compute.instance_from_template.overrides import insert_body
from stratiform.services.compute.instance_from_template.private import OVERRIDDEN
from stratiform.services.compute.instance_from_template.source import read_template


def insert(create: Transition) -> AnyStep:
    asked = create.planned

    def steps(lookup: Lookup) -> Steps:
        template = read_template(lookup)
        body = insert_body(lookup, asked, template.properties)
        interfaces = body.get("networkInterfaces") or template.properties.get("networkInterfaces") or []
        explain = explain_forbidden_address([n for n, each in enumerate(interfaces) if each.get("accessConfigs")])

        def remember(private: PrivateState) -> PrivateState:
            return template_change.remember_create(
                merging.remember_create(private, asked, template.properties), template
            )

        return [Record(private=remember), Create(body, {"sourceInstanceTemplate": template.path}, explain)]

    return Expansion("create it from its template", steps)


def update(update: Transition, patches: Steps) -> Steps:
    renamed = update.private[OVERRIDDEN] is not None
    adoption = [Expansion("compare it with its new template", template_change.adopt)] if renamed else []
    return [*adoption, *patches, Record(private=merging.remember_update)]
