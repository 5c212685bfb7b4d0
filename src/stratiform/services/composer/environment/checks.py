"""The warnings and errors of an environment's plan."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from stratiform.cloud import ApiError
from stratiform.engine import Lookup, Plan
from stratiform.schema import Attribute
from stratiform.services.composer.environment import generations, paths
from stratiform.services.composer.environment.image import (
    generation,
    impossible_move,
    is_downgrade,
    is_newer_airflow_major,
)
from stratiform.services.composer.environment.private import PUBLIC
from stratiform.values import Diagnostic, Problem, dig, error, known, warning

_NEEDS_AN_ACCOUNT = "Google refuses to create an environment that names no service account."


def check_plan(plan: Plan) -> Iterator[Diagnostic]:
    if plan.prior is None:
        yield from _missing_account(plan)
    else:
        yield from _image_change(plan)
        yield from _still_public(plan)
    if not plan.empty:
        yield from (error(each.summary, each.detail, each.path) for each in _of_another_generation(plan))
        yield from _may_change_generation(plan) if plan.replace else _incomplete_connection(plan)


def _missing_account(plan: Plan) -> Iterator[Diagnostic]:
    """Older environments were created with no account, so only a create or a replacement needs one."""
    if paths.ACCOUNT.of(plan.config):
        return
    if plan.replaced is None:
        detail = f"{_NEEDS_AN_ACCOUNT} Set `node_config.service_account` to an account that has roles/composer.worker."
        yield warning("The environment names no service account", detail, paths.ACCOUNT.path)
        return
    detail = (
        f"{_NEEDS_AN_ACCOUNT} A replacement would delete the live environment first, and leave none. In `node_config`, "
        f'set `service_account = "{paths.ACCOUNT.of(plan.replaced) or "EMAIL"}"`, which is the account it runs as.'
    )
    yield error("The replacement needs a service account", detail, paths.ACCOUNT.path)


def _of_another_generation(plan: Plan) -> Iterator[Problem]:
    sent = partial(_is_new, plan)
    if (plan.prior is None or plan.replace) and not paths.IMAGE.of(plan.config):
        yield from generations.unsupported_by_default(plan.config, sent)
        return
    major = generation(plan.planned)
    if generation(plan.config) is None and not plan.replace:
        yield from generations.refused(plan.config, major)
    yield from generations.unsupported(plan.config, major, sent)


def _may_change_generation(plan: Plan) -> Iterator[Diagnostic]:
    if generation(plan.config) is None and generation(plan.planned) in (1, 2):
        detail = (
            f"It runs {paths.IMAGE.of(plan.prior)}. With `image_version` omitted or `latest`, Google chooses the "
            "replacement's major version, which may have no GKE cluster and may refuse these arguments after the "
            "environment is deleted. Set `image_version`."
        )
        yield warning("The replacement may be a newer Composer", detail, paths.IMAGE.path)


def _image_change(plan: Plan) -> Iterator[Diagnostic]:
    old, new = paths.IMAGE.of(plan.prior), paths.IMAGE.of(plan.planned)
    if plan.touches("name") or plan.touches("region") or plan.touches("project"):
        return
    if reason := impossible_move(old, new):
        detail = (
            f"Going from {old} to {new} {reason}, which Google cannot do in place. To keep the DAGs and their "
            "history, add a second environment with the new image, save a snapshot of this one and load it there "
            "(`gcloud composer environments snapshots save`, then `load`). To start afresh instead, change `name` too. "
            f'To keep the environment as it is, set `image_version = "{old}"`.'
        )
        yield error("The image cannot be changed in place", detail, paths.IMAGE.path)
    elif is_newer_airflow_major(old, new) and not plan.replace:
        detail = (
            f"Going from {old} to {new} changes Airflow's major version. Google's guides move to it with a second "
            "environment and a snapshot. If Google refuses it in place, the environment keeps its image."
        )
        yield warning("Google may refuse this upgrade", detail, paths.IMAGE.path)


def check_downgrade(lookup: Lookup, plan: Plan) -> None:
    """Warns of an older image, unless Google lists it as one that this environment can roll back to."""
    old, new = paths.IMAGE.of(plan.prior), paths.IMAGE.of(plan.planned)
    if not is_downgrade(old, new):
        return
    listed = None
    with suppress(ApiError):
        listed = dig(lookup.api.look_up(lookup.path), "config.softwareConfig.imageVersionRollbackTargets")
    targets = [target.get("imageVersion", "") for target in listed or ()]
    if new not in targets:
        detail = (
            f"{new} is older than {old}. Composer 3 can roll back to the images that Google lists for the environment, "
            f"and this one has {', '.join(targets) or 'none that we could find'}. If Google refuses the downgrade, "
            "the environment keeps its image."
        )
        lookup.diagnostics.warn("Google may refuse this downgrade", detail, paths.IMAGE.path)


def _still_public(plan: Plan) -> Iterator[Diagnostic]:
    given, stored = paths.PRIVATE.block(plan.config), paths.PRIVATE.block(plan.prior)
    if not plan.private[PUBLIC] or not given:
        return
    # Generated configuration and ignored changes both repeat the stored block, with null for some of its blanks.
    repeated = all((given[name] or None) == (stored.get(name) or None) for name in given)
    if repeated and plan.replace:
        detail = (
            "The environment is public, and `private_environment_config` only repeats what Google reports for it. "
            "In a create, that block asks for a private environment. Remove it to stay public."
        )
        yield warning("The replacement will be private", detail, paths.PRIVATE.path)
    elif not repeated and not plan.replace:
        detail = (
            "It was created without `private_environment_config`, and Google cannot make it private in place. "
            f"Remove the block to keep it as it is, or {plan.remedies.replace} to rebuild it."
        )
        yield warning("The environment is not private", detail, paths.PRIVATE.path)


def _incomplete_connection(plan: Plan) -> Iterator[Diagnostic]:
    """Errors for half a connection, or for two. Google reports both ways, so both may be written if neither changes."""
    given = {each: each.of(plan.config) for each in (paths.NETWORK, paths.SUBNETWORK, paths.ATTACHMENT)}
    changed = [each.path for each, value in given.items() if value and _is_new(plan, each)]
    if not changed or not known(list(given.values())):
        return
    network, subnetwork, attachment = given.values()
    if attachment and (network or subnetwork):
        detail = "Set `network` and `subnetwork`, or `composer_network_attachment`, not both."
        yield error("Conflicting arguments", detail, changed[0])
    elif subnetwork and not network:
        yield error("Missing argument", "Set `network` too, to the network of `subnetwork`.", changed[0])
    elif network and not subnetwork and plan.prior is not None:
        yield error("Missing argument", "To move to another network, set `subnetwork` too.", changed[0])


def _is_new(plan: Plan, argument: Attribute) -> bool:
    return plan.prior is None or plan.touches(argument)
